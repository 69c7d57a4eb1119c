"""Where a project's files are, its settings, and the git repository around it."""
