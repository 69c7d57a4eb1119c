"""A PDF of the deck, made by LibreOffice."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from ....core.errors import WorkflowError
from ....core.files import read_bytes, replace
from ....core.text import Message

_MOST_SECONDS = 600
# Its installers for macOS and Windows do not put it on the path.
_USUAL_FOLDERS = ("/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program")


def export_pdf(deck: str) -> str:
    """Returns its path, beside the deck."""
    program = shutil.which("soffice", path=os.pathsep.join([*os.get_exec_path(), *_USUAL_FOLDERS]))
    if not program:
        raise _no_pdf(deck, "LibreOffice is not installed", "install it, or export the PDF from PowerPoint")
    target = Path(deck).with_suffix(".pdf")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"  # Or an open LibreOffice takes the job.
        command = [program, profile, "--headless", "--convert-to", "pdf", "--outdir", folder, deck]
        try:
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_MOST_SECONDS)
        except subprocess.TimeoutExpired:
            raise _no_pdf(
                deck,
                Message("LibreOffice took over {most_seconds} s", most_seconds=_MOST_SECONDS),
                "export it from PowerPoint",
            ) from None
        if not (content := read_bytes(os.path.join(folder, target.name))):
            raise _no_pdf(deck, "LibreOffice could not convert it", "check that Impress is installed with it")
    replace(str(target), content)
    return str(target)


def _no_pdf(deck: str, cause: str, next_step: str) -> WorkflowError:
    return WorkflowError(
        "no-pdf", "{deck} was built, but not its PDF: {cause}", next_step, deck=os.path.basename(deck), cause=cause
    )
