"""What the user drew: the project value, its edits, and its place on disk."""
