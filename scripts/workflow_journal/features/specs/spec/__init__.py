"""Specs: reading the requirements in Markdown, keeping their ids, and checking them."""
