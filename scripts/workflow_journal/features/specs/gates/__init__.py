"""Running a gate, and what its checks have caught."""
