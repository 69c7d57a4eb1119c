"""Shortcuts that a change takes: ways to make the checks pass without making the code right."""

from .rules import FileChange, find_shortcuts, is_inspected

__all__ = ["FileChange", "find_shortcuts", "is_inspected"]
