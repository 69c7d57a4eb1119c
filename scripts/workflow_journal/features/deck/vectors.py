"""An SVG, or a page of a PDF, drawn as pixels."""

from __future__ import annotations

import re
import subprocess
import sys
from importlib.util import find_spec
from io import BytesIO
from xml.etree import ElementTree

from PIL import Image

from .listed import Unusable

_LONGEST_SIDE = 2400  # Sharp across a whole slide on a 1440p screen.
_MOST_SECONDS = 60
_EMBEDDED = re.compile(r"\s*(#|data:[\w/+;=. -]*,|\Z)")

# resvg runs apart, since an SVG that nests deeply enough ends its process, and one with heavy filters takes hours.
# Its warnings go to stdout, so the picture comes back on stderr.
_RESVG = f"""
import sys, resvg_py
svg = sys.stdin.buffer.read().decode()
size = dict(width={_LONGEST_SIDE}, height={_LONGEST_SIDE}, dpi=96)
sys.stderr.buffer.write(resvg_py.svg_to_bytes(svg, languages=["en"], log_information=True, **size))
"""


def draw_pdf(content: bytes, page: int) -> Image.Image:
    """`page` counts from 1, and is 0 where none was named."""
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(content) as document:
            if page > len(document) or (not page and len(document) > 1):
                raise Unusable(
                    "its last page is {last:,}; name one after its path in the draft, as in #page=1", last=len(document)
                )
            sheet = document[max(page - 1, 0)]
            image: Image.Image = sheet.render(scale=_LONGEST_SIDE / max(sheet.get_size())).to_pil().copy()
            return image
    except pypdfium2.PdfiumError as error:
        raise Unusable("it is damaged, or has a password") from error


def draw_svg(content: bytes) -> Image.Image:
    if not find_spec("resvg_py"):
        raise ModuleNotFoundError(name="resvg_py")
    command = [sys.executable, "-P", "-c", _RESVG]  # -P: no module comes from the project's folder.
    try:
        done = subprocess.run(command, input=_self_contained(content), capture_output=True, timeout=_MOST_SECONDS)
    except (ElementTree.ParseError, LookupError, RecursionError, ValueError, subprocess.TimeoutExpired) as error:
        raise _not_drawn() from error
    if done.returncode:
        raise _not_drawn()
    if b"No match for" in done.stdout:  # Then its text is simply not there.
        raise Unusable("no font is installed for its text; install the Liberation fonts, or save it as a PDF")
    image = Image.open(BytesIO(done.stderr)).convert("RGBA")
    if not image.getbbox():
        raise _not_drawn()
    return image


def _self_contained(content: bytes) -> bytes:
    """resvg would read any file that an image names, and leaves out HTML. It gets only what was checked here."""
    root = ElementTree.fromstring(content)
    for element in root.iter():
        links = (link for name, link in element.items() if _local(name) == "href")
        if _local(element.tag) in ("image", "feImage", "use") and not all(map(_EMBEDDED.match, links)):
            raise Unusable("it links to another file, which is not read; embed that, or save it as a PDF")
        children = [child for child in element if _local(child.tag) == "foreignObject"]
        has_fallback = _local(element.tag) == "switch" and len(element) > len(children)
        if not has_fallback and any(text.strip() for child in children for text in child.itertext()):
            raise Unusable("only a browser can draw it; save it as a picture too")
    return ElementTree.tostring(root, "unicode").encode()


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _not_drawn() -> Unusable:
    return Unusable("it is empty, damaged or too complex to draw; save it as a PNG or a PDF")
