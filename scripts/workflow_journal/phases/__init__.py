"""Phases, the goal, and the short lists beside it."""
