"""Saving a deck without overwriting anyone's changes, and exporting its PDF."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import zlib
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from ....core.errors import WorkflowError
from ....core.files import read_bytes, replace
from ....core.text import Message

BLANK_DIGEST = "workflow:" + "0" * 64  # Holds the digest's place in the document's properties.
_DIGEST = re.compile(rb"workflow:[0-9a-f]{64}(?=</dc:identifier>)")
_PROPERTIES = "docProps/core.xml"

_MOST_SECONDS = 600
# Its installers for macOS and Windows do not put it on the path.
_USUAL_FOLDERS = ("/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program")


def _with_digest(deck: bytes) -> bytes:
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as package:
        for name, part in _digested(_parts(deck)).items():
            package.writestr(name, part)
    return content.getvalue()


def _is_as_built(deck: bytes) -> bool:
    try:
        parts = _parts(deck)
        return bool(_DIGEST.search(parts[_PROPERTIES])) and parts == _digested(parts)
    except (BadZipFile, KeyError, EOFError, RuntimeError, zlib.error):
        return False


def _parts(deck: bytes) -> dict[str, bytes]:
    with ZipFile(BytesIO(deck)) as package:
        return {name: package.read(name) for name in package.namelist()}


def _digested(parts: dict[str, bytes]) -> dict[str, bytes]:
    digest = hashlib.sha256()
    for name, part in sorted({**parts, _PROPERTIES: _DIGEST.sub(b"", parts[_PROPERTIES])}.items()):
        digest.update(name.encode() + hashlib.sha256(part).digest())
    return {**parts, _PROPERTIES: _DIGEST.sub(f"workflow:{digest.hexdigest()}".encode(), parts[_PROPERTIES])}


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
