"""A good first model for a table: an ordinary project, which the user can read and change."""
