"""Several agents on one project: claims, mail, budgets and schedules."""
