"""A file becomes a table: reading, column kinds, derived columns and the split."""
