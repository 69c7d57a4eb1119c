"""The memory of a project that people and AI agents work on over many sittings."""

__version__ = "1.0.0"
