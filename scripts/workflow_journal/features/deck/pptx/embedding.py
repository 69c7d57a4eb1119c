"""A picture in a form that every PowerPoint shows the right way up."""

from __future__ import annotations

from io import BytesIO

from PIL import ExifTags, Image, ImageOps

from ....core.records import Record
from ..artifacts import Unusable

_NATIVE = ("PNG", "JPEG", "GIF")


class Embedded(Record):
    content: bytes
    width: int
    height: int


def embeddable(content: bytes) -> Embedded:
    try:
        with Image.open(BytesIO(content)) as image:
            image.load()  # Opening reads only the header, and would let half a file pass.
            if image.format in _NATIVE and image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
                return Embedded(content, *image.size)
            upright, converted = ImageOps.exif_transpose(image), BytesIO()
            if image.format in ("JPEG", "MPO"):
                upright.save(converted, "JPEG", quality=92)
            else:
                upright.convert("RGBA").save(converted, "PNG")
            return Embedded(converted.getvalue(), *upright.size)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Unusable("it is damaged or too large to open; save it again") from error
