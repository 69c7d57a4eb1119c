"""Slides as Markdown that a person can edit, and where that is kept."""
