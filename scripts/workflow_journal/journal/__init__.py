"""Entries: their text form, and the files that hold them."""
