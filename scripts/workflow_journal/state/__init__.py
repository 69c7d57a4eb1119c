"""The fold of the journal, its cache, and the queries on it."""
