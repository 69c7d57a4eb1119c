"""Planning the open tasks, and solving finite-domain problems."""
