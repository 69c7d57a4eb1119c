"""A workspace, its one write path, and what users record through it."""
