"""Logging events, and finding them again."""
