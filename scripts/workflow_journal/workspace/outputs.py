"""Where this clone has saved decks, PDFs and reports, so that `redact` can find them again."""

from __future__ import annotations

import os
from contextlib import suppress

from ..core.files import make_local_folder, read_bytes
from ..core.text import Message
from .checkout import Checkout
from .paths import within

OUTPUTS = "outputs.list"  # Paths, each with a NUL after it. One in the project starts at the root, which may move.


def remember_output(checkout: Checkout, path: str) -> None:
    line = os.fsencode(within(checkout.workspace.root, path) or os.path.abspath(path)) + b"\0"
    for record in _records(checkout):
        with suppress(OSError):
            if b"\0" + line not in b"\0" + read_bytes(record):
                make_local_folder(os.path.dirname(record))
                with open(record, "ab") as file:
                    file.write(line)
            return
    checkout.notify(Message("could not note where {path} is, so `workflow redact` may not find it", path=path))


def remembered_outputs(checkout: Checkout) -> list[str]:
    names = b"".join(map(read_bytes, _records(checkout))).split(b"\0")
    return [os.path.normpath(os.path.join(checkout.workspace.root, os.fsdecode(name))) for name in names if name]


def _records(checkout: Checkout) -> list[str]:
    return [os.path.join(folder, OUTPUTS) for folder in checkout.record_folders]
