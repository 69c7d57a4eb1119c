"""What agents read to take up the work."""
