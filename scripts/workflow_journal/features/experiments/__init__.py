"""Runs that record themselves, and which of them was best."""
