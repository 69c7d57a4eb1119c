"""Declared commands, their receipts, and what a change must pass."""
