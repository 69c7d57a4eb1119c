"""Finding and mending what is wrong with a workspace, and the few things that rewrite its files."""
