"""Tasks, and the only rules for changing them."""
