"""What git runs to merge a journal or a projection."""

from __future__ import annotations

import os

from ..core.errors import WorkflowError
from ..core.files import read_bytes, replace
from ..journal.merge import merge
from ..projections.sections import merge_projections
from ..workspace.layout import PROJECTION_NAMES


def merge_files(base: str, ours: str, theirs: str, path: str) -> None:
    """Leaves the result in `ours`. On failure `ours` is untouched, and git falls back on conflict markers."""
    try:
        texts = [read_bytes(version).decode("utf-8-sig") for version in (base, ours, theirs)]
    except UnicodeDecodeError:
        raise WorkflowError(
            "encoding", f"one side of {path} is not UTF-8", "run `workflow check --fix` there"
        ) from None
    merged = merge_projections(*texts) if os.path.basename(path) in PROJECTION_NAMES else merge(*texts)
    if merged is None:
        raise WorkflowError("foreign", f"we wrote neither side of {path}", "resolve it by hand")
    replace(ours, merged.encode(), durable=False)
