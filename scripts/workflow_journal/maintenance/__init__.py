"""Creating a workspace, finding what is wrong with it, and the few things that rewrite its files."""
