"""Where the program starts, as `workflow`, as `python -m workflow_journal`, and as each script."""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


def run(command: str | None = None) -> NoReturn:
    """A script that stands for one `command` takes the project's path first, as version 0.3's did."""
    gc.set_threshold(100_000)  # Most commands end before a collection would pay for itself, so set it before importing.
    words = sys.argv[1:]
    if command:
        has_path = command.split()[0] != "init" and words and os.path.isdir(words[0])
        words = ["-C", words[0], *command.split(), *words[1:]] if has_path else command.split() + words
    from .frontends.cli import flush, main, program_name

    status = main(words, program_name(sys.argv[0]))
    flush()
    if status < 0:  # A signal, which the shell must see us die of.
        import signal

        signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)  # Tearing the interpreter down would add a tenth to a daily command.


if __name__ == "__main__":
    run()
