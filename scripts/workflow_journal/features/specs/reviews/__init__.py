"""Judgement, for what no predicate decides: rubrics, reviews and their findings."""
