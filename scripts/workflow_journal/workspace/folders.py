"""The project's own files below a folder."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from .checkout import Checkout
from .ignore import is_temporary, is_tool_cache

_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")


def is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, sign)) for sign in _ENVIRONMENT_SIGNS)


def is_incidental(checkout: Checkout, path: str) -> bool:
    """A cache, a temporary file, or one of git's or ours. `path` starts at the root; a folder's ends with a slash."""
    is_ours = checkout.workspace.owns(path) or "/.git/" in f"/{path}" or "/.workflow_" in f"/{path}"
    return is_ours or is_temporary(path) or is_tool_cache(path)


def files_below(checkout: Checkout, folder: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Nearest first, without environments and incidental files. A link to a folder is not followed."""
    root, folders = checkout.workspace.root, deque([folder])
    while folders:
        with suppress(OSError), os.scandir(os.path.join(root, at := folders.popleft())) as entries:
            for entry in entries:
                with suppress(OSError):  # It vanished as we looked.
                    if entry.is_dir(follow_symlinks=False):
                        if not is_incidental(checkout, path := f"{at}{entry.name}/") and not is_environment(entry.path):
                            folders.append(path)
                    elif entry.is_file() and not is_incidental(checkout, path := at + entry.name):
                        yield path, entry.stat()
