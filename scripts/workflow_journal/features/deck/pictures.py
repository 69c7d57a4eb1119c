"""Pictures in the forms that a deck and a web page can hold: the right way up, in 8 bits, and of a usable size."""

from __future__ import annotations

import logging
import math
import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import cast

from PIL import ExifTags, Image, ImageOps

from ...core.records import Record
from .figures import PDF, SVG, Figure, figures_in
from .listed import Unusable

_NATIVE = ("PNG", "JPEG", "GIF")  # Every PowerPoint shows these.
_MOST_MEGAPIXELS = 150  # Decoded, this many take 600 MB.
_LONGEST_SIDE, _LONGEST_SIDE_ON_A_PAGE = 5000, 1600
_BAND_ROWS = 64
_NARROWEST_WITH_A_NOTE = 600

logging.getLogger("PIL").addHandler(logging.NullHandler())  # Or its complaints about a TIFF go to the terminal.


class Embedded(Record):
    content: bytes
    width: int
    height: int


def embeddable(figure: Figure) -> Embedded:
    with _opened(figure) as image:
        is_upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        if image.format in _NATIVE and is_upright and not _is_deep(image) and max(image.size) <= _LONGEST_SIDE:
            return Embedded(figure.content, *image.size)
        shown, converted = _shown(image, figure, _LONGEST_SIDE), BytesIO()
        if image.format in ("JPEG", "MPO"):
            shown.convert("RGB").save(converted, "JPEG", quality=92)
        else:
            shown.save(converted, "PNG", compress_level=3)
        return Embedded(converted.getvalue(), *shown.size)


def data_url(content: bytes) -> str:
    """A file's figures, on one sheet. Only the pixels are kept, so a photo's place and camera never travel with it."""
    figures = figures_in(content)
    drawable = [figure for figure in figures if figure.content]
    if not drawable:
        raise Unusable("only a browser can draw it; save it as a picture too")
    columns = math.isqrt(len(drawable) - 1) // 2 + 1
    tiles, encoded = [_tile(figure, _LONGEST_SIDE_ON_A_PAGE // columns) for figure in drawable], BytesIO()
    sheet = _sheet(tiles, columns) if tiles[1:] else tiles[0]
    sheet = sheet if drawable == figures else _with_note(sheet, f"{len(drawable)} / {len(figures)}")
    sheet.info.clear()
    sheet.save(encoded, "WEBP", quality=90, method=2)
    return "data:image/webp;base64," + b64encode(encoded.getvalue()).decode()


@contextmanager
def _opened(figure: Figure) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore"), _decoded(figure) as image:  # Pillow's are about size and tags.
            if image.width * image.height > _MOST_MEGAPIXELS * 1_000_000:
                raise Image.DecompressionBombError
            image.load()  # Opening reads only the header, and would let half a file pass.
            yield image
    except Image.DecompressionBombError as error:
        raise Unusable("it has over {most} million pixels; save a smaller copy", most=_MOST_MEGAPIXELS) from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError) as error:
        raise Unusable("it is damaged, or of a kind that cannot be opened; save it again as a PNG") from error


def _decoded(figure: Figure) -> Image.Image:
    if PDF.match(figure.content) or SVG.match(figure.content):
        from .vectors import draw_pdf, draw_svg

        return draw_svg(figure.content) if SVG.match(figure.content) else draw_pdf(figure.content, figure.page)
    image = Image.open(BytesIO(figure.content))
    if image.format == "TIFF" and figure.page:
        image.seek(figure.page - 1)
    return image


def _shown(image: Image.Image, figure: Figure, longest: int) -> Image.Image:
    """What was chosen for the viewer, a frame of a stack or a range of values, is noted under the picture."""
    ImageOps.exif_transpose(image, in_place=True)
    shown, notes = _reduced(image, math.ceil(max(image.size) / longest)), []
    if image.format == "TIFF" and (frames := getattr(image, "n_frames", 1)) > 1:
        notes.append(f"{figure.page or 1} / {frames}")
    if _is_deep(image):
        shown, black, white = _greys(shown)
        notes.append(f"black = {black:.6g}, white = {white:.6g}")
    return _with_note(shown, "     ".join(notes)) if notes else shown


def _is_deep(image: Image.Image) -> bool:
    return image.mode[0] in "IF"


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    """Band by band, since converting all of a huge picture would take several times its size."""
    mode, rows = "F" if _is_deep(image) else "RGBA", _BAND_ROWS * factor
    reduced = Image.new(mode, (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        reduced.paste(band.convert(mode).reduce(factor), (0, top // factor))
    return reduced


def _greys(values: Image.Image) -> tuple[Image.Image, float, float]:
    """From its lowest value to its highest, as a camera fills few of 16 bits. What is no number is see-through."""
    from PIL import ImageMath

    # Infinity less itself is NaN, and NaN equals nothing.
    finite = ImageMath.lambda_eval(lambda names: (names["x"] - names["x"] == 0) * 255, x=values).convert("L")
    one_of_them = values.getpixel(divmod(max(finite.tobytes().find(255), 0), values.width)[::-1])
    values = Image.composite(values, Image.new("F", values.size, one_of_them), finite)
    black, white = cast(tuple[float, float], values.getextrema())
    greys = values.point(lambda value: (value - black) * (255 / (white - black or 1)) + 0.5).convert("L")
    return Image.merge("LA", (greys, finite)).convert("RGBA"), black, white


def _with_note(image: Image.Image, note: str) -> Image.Image:
    from PIL import ImageDraw

    if (factor := _NARROWEST_WITH_A_NOTE // max(image.size) + 1) > 1:
        image = image.resize((image.width * factor, image.height * factor), Image.Resampling.NEAREST)
    size = max(image.width // 40, image.height // 28)
    length = math.ceil(ImageDraw.Draw(image).textlength(note, font_size=size)) + size
    noted = ImageOps.expand(image, (0, 0, max(length - image.width, 0), size * 3 // 2), "white")
    ImageDraw.Draw(noted).text((size // 2, image.height + size // 8), note, "black", font_size=size)
    return noted


def _tile(figure: Figure, longest: int) -> Image.Image:
    with _opened(figure) as image:
        tile = _shown(image, figure, longest * 2)
    tile.thumbnail((longest, longest))
    return tile


def _sheet(tiles: list[Image.Image], columns: int) -> Image.Image:
    width, height = (max(side) for side in zip(*(tile.size for tile in tiles), strict=True))
    sheet = Image.new("RGBA", (width * columns, height * math.ceil(len(tiles) / columns)), "white")
    for place, tile in enumerate(tiles):
        sheet.alpha_composite(tile, (place % columns * width, place // columns * height))
    return sheet
