"""A deck carries a digest of itself, which tells on any machine whether someone has changed it since."""

from __future__ import annotations

import hashlib
import re
import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

UNSEALED = "workflow:" + "0" * 64  # Holds the digest's place in the document's properties.
_SEAL = re.compile(rb"workflow:[0-9a-f]{64}(?=</dc:identifier>)")
_PROPERTIES = "docProps/core.xml"


def sealed(deck: bytes) -> bytes:
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as package:
        for name, part in _with_seal(_parts(deck)).items():
            package.writestr(name, part)
    return content.getvalue()


def is_as_built(deck: bytes) -> bool:
    try:
        parts = _parts(deck)
        return bool(_SEAL.search(parts[_PROPERTIES])) and parts == _with_seal(parts)
    except (BadZipFile, KeyError, EOFError, RuntimeError, zlib.error):
        return False


def _parts(deck: bytes) -> dict[str, bytes]:
    with ZipFile(BytesIO(deck)) as package:
        return {name: package.read(name) for name in package.namelist()}


def _with_seal(parts: dict[str, bytes]) -> dict[str, bytes]:
    digest = hashlib.sha256()
    for name, part in sorted({**parts, _PROPERTIES: _SEAL.sub(b"", parts[_PROPERTIES])}.items()):
        digest.update(name.encode() + hashlib.sha256(part).digest())
    return {**parts, _PROPERTIES: _SEAL.sub(f"workflow:{digest.hexdigest()}".encode(), parts[_PROPERTIES])}
