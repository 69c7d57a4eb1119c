"""From a phase of the journal to slides."""
