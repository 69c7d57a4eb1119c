"""What a command is made of: its options, its answer, and the one way to call it."""
