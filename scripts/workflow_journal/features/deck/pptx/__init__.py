"""Pages as a PowerPoint file."""
