"""Pictures in the forms that a deck and a web page can hold, the right way up."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from PIL import ExifTags, Image, ImageOps

from ...core.records import Record
from .artifacts import Unusable

_NATIVE = ("PNG", "JPEG", "GIF")  # Every PowerPoint shows these.
_LONGEST_SIDE_ON_A_PAGE = 1600


class Embedded(Record):
    content: bytes
    width: int
    height: int


def embeddable(content: bytes) -> Embedded:
    with _opened(content) as image:
        image.load()  # Opening reads only the header, and would let half a file pass.
        if image.format in _NATIVE and image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
            return Embedded(content, *image.size)
        upright, converted = ImageOps.exif_transpose(image), BytesIO()
        if image.format in ("JPEG", "MPO"):
            upright.save(converted, "JPEG", quality=92)
        else:
            upright.convert("RGBA").save(converted, "PNG")
        return Embedded(converted.getvalue(), *upright.size)


def data_url(content: bytes) -> str:
    """Only the pixels are kept, so a photo's place and camera never travel with the page."""
    with _opened(content) as image:
        upright, encoded = ImageOps.exif_transpose(image).convert("RGBA"), BytesIO()
        upright.thumbnail((_LONGEST_SIDE_ON_A_PAGE, _LONGEST_SIDE_ON_A_PAGE))
        upright.info.clear()
        upright.save(encoded, "WEBP", quality=90, method=2)
    return "data:image/webp;base64," + b64encode(encoded.getvalue()).decode()


@contextmanager
def _opened(content: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(BytesIO(content)) as image:
            yield image
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Unusable("it is damaged or too large to open; save it again") from error
