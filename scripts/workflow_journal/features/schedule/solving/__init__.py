"""Finite-domain problems: reading one, searching it with CP-SAT, and rechecking the answer without it."""
