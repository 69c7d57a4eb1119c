"""The parts that a journal can do without. Each is imported when it is first needed."""
