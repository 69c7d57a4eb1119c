"""What may have changed unnoticed: files, and the model at work."""
