"""Requirements, the gates that work passes through, and the trace between them."""
