"""Agent hosts: answering their hooks, and setting them up."""
