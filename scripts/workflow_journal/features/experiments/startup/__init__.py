"""A run has this folder on its PYTHONPATH, so it holds nothing but what Python imports as it starts."""
