"""What agents read, and how their hosts call us."""
