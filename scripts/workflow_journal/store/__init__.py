"""The journal folded into SQLite, and the one path by which it is read and written."""
