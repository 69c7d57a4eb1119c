"""An event: the fields that are written, and the record that the rest of the program sees."""

from __future__ import annotations

# Field -> label, in the order of writing.
FIELD_LABELS = {
    "model": "Model",
    "task": "Task",
    "supersedes": "Supersedes",
    "phenomenon": "Phenomenon",
    "cause": "Cause",
    "action": "Action",
    "verify": "Verify",
    "metrics": "Metrics",
    "verdict": "Verdict",
    "slides": "Slide",
    "artifacts": "Files",
    "tags": "Tags",
}
PROSE_FIELDS = ("phenomenon", "cause", "action", "verify", "metrics")
VERDICTS = ("PASS", "WARN", "FAIL")
