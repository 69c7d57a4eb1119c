"""The mechanical checks of the plan, implementation and fix gates.

A validator is a function that yields a Problem for each fault, under its own name with hyphens. Its docstring says
what it rejects. It owns a fixture that it must reject and one that it must pass, in tests/fixtures/validators/.
"""
