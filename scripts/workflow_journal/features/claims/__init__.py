"""Several agents on one project: claims, mail and budgets."""
