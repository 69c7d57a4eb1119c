"""Which slides a phase deserves, and what each of them says."""
