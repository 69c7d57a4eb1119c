"""What git runs to merge a journal or a projection."""

from __future__ import annotations

import os

from ..commands.operation import operation
from ..commands.options import argument
from ..commands.reply import ONE_PATH, Reply
from ..core.context import Context
from ..core.errors import WorkflowError
from ..core.files import read_bytes, replace
from ..journal.merge import merge
from ..projections.sections import merge_projections
from ..workspace.layout import PROJECTION_NAMES


@operation(
    "merge-driver",
    "Merge a workspace file; git calls this",
    *(argument(name, required=True) for name in ("base", "ours", "theirs", "path")),
    answer=ONE_PATH,
    example="BASE OURS THEIRS PATH",
    writes=True,
    needs_workspace=False,
)
def merge_files(context: Context, base: str, ours: str, theirs: str, path: str) -> Reply:
    """Leaves the result in `ours`. On failure `ours` is untouched, and git falls back on conflict markers."""
    try:
        texts = [read_bytes(version).decode("utf-8-sig") for version in (base, ours, theirs)]
    except UnicodeDecodeError:
        raise WorkflowError(
            "encoding", "one side of {path} is not UTF-8", "run `workflow check --fix` there", path=path
        ) from None
    merged = merge_projections(*texts) if os.path.basename(path) in PROJECTION_NAMES else merge(*texts)
    if merged is None:
        raise WorkflowError("foreign", "we wrote neither side of {path}", "resolve it by hand", path=path)
    replace(ours, merged.encode(), durable=False)
    return Reply({"path": path}, "")
