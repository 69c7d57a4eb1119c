"""Projections of the state, and the hand edits that flow back from them."""
