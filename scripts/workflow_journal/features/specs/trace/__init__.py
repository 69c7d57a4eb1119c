"""From each requirement to its evidence."""
