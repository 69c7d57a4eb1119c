"""Reading the requirements in Markdown, keeping their ids, and recording how they change."""
