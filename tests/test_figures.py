"""Figures as research makes them: vectors, deep pictures and notebooks, in the deck and in the report."""

import json
import os
import re
import struct
import sys
from base64 import b64decode, b64encode
from io import BytesIO

import pytest
from PIL import Image

from deck_support import DRAFT, Deck, save_picture

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


# Wine 8 lacks a library that resvg loads, and PDFium makes it start a desktop that holds our pipes open.
not_under_wine = pytest.mark.skipif(
    sys.platform == "win32" and "WINEPREFIX" in os.environ, reason="Wine cannot draw these"
)


def svg(inside='<rect width="40" height="20" fill="red"/>'):
    return f'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">{inside}</svg>'


def encoded(kind, *colours):
    first, *rest = (Image.new("RGB", (80, 40), colour) for colour in colours)
    first.save(content := BytesIO(), kind, save_all=bool(rest), append_images=rest)
    return content.getvalue()


def png_output(colour):
    return {"image/png": b64encode(encoded("PNG", colour)).decode() + "\n", "text/plain": ["<Figure>"]}


def notebook(*outputs):
    shown = [{"output_type": "stream", "text": ["patient 0417"]}, *({"data": data} for data in outputs)]
    return json.dumps(
        {"cells": [{"source": ["# Notes"]}, {"source": ['load_cohort(password="k7-Tq92x")\n'], "outputs": shown}]}
    )


def log(wf, files):
    for name, content in files.items():
        wf.write(name, content)
    wf.log_many({"title": f"Drew {name}", "artifacts": [name]} for name in files)


def images(deck):
    return [Image.open(BytesIO(picture.image.blob)).convert("RGBA") for picture in deck.pictures]


def in_report(wf):
    wf("report")
    urls = re.findall(r"data:image/webp;base64,([\w+/=]+)", wf.read("_ppt_workspace/report.html"))
    return [Image.open(BytesIO(b64decode(url))) for url in urls]


def colour(image, down=0.5):
    pixel = image.convert("RGB").getpixel((image.width // 2, int(image.height * down)))
    return tuple(255 * round(level / 255) for level in pixel)


def copies(wf):
    return {path.name: path.read_bytes() for path in (wf.root / "_ppt_workspace/artifacts").iterdir()}


@not_under_wine
def test_vectors_and_notebooks_are_shown_as_they_were_logged(wf):
    files = {"a.svg": svg(), "b.pdf": encoded("PDF", GREEN), "c.ipynb": notebook(png_output(BLUE))}
    log(wf, files)
    for name in files:
        wf.write(name, "redrawn")
    [kept] = wf.root.rglob("versions/*.ipynb")
    assert b"load_cohort" in kept.read_bytes() and b"k7-Tq92x" not in kept.read_bytes()
    wf("harvest", python=["-S"])
    shown = images(Deck(wf))
    assert list(map(colour, shown)) == [RED, GREEN, BLUE]
    assert [image.size for image in shown[:2]] == [(2400, 1200)] * 2
    assert sorted(map(colour, in_report(wf))) == [BLUE, GREEN, RED]


@not_under_wine
def test_a_figure_in_several_formats_is_shown_once(wf):
    wf.write("roc.svg", svg())
    wf.write("roc.pdf", encoded("PDF", GREEN))
    wf.write("roc.eps", "%!PS")
    wf("log", "Curve", "--artifacts", "roc.eps,roc.svg,roc.pdf")
    deck = Deck(wf)
    assert list(map(colour, images(deck))) == list(map(colour, in_report(wf))) == [GREEN]
    assert "roc" not in deck.notices and len(copies(wf)) == 1


@not_under_wine
def test_only_a_notebooks_figures_leave_it(wf):
    plotly = {"application/vnd.plotly.v1+json": {"data": [417]}}
    outputs = (png_output(BLUE), {"text/html": ["<td>patient 0417</td>"]}, plotly, {"image/svg+xml": [svg()]})
    log(wf, {"study.ipynb": notebook(*outputs), "bare.ipynb": notebook(), "torn.ipynb": notebook()[:30]})
    deck = Deck(wf)
    assert list(map(colour, images(deck))) == [BLUE, RED]
    assert "study.ipynb (2): only a browser" in deck.notices
    assert "bare.ipynb: no figure was saved" in deck.notices and "torn.ipynb: it is damaged" in deck.notices
    assert "![study.ipynb (3)]" in wf.read("_ppt_workspace/findings.md")
    [sheet] = in_report(wf)
    assert colour(sheet, 0.75) == RED
    written = b"".join(content for name, content in wf.files().items() if name.startswith("_ppt_workspace/"))
    assert b"load_cohort" not in written and b"patient 0417" not in written


@not_under_wine
def test_a_short_pdf_is_figures_and_a_long_one_is_named_as_a_document(wf):
    log(wf, {"plots.pdf": encoded("PDF", RED, BLUE), "paper.pdf": encoded("PDF", *[RED] * 8, GREEN)})
    deck = Deck(wf)
    assert list(map(colour, images(deck))) == [RED, BLUE]
    assert "paper.pdf: it has 9 pages" in deck.notices and len(copies(wf)) == 1
    wf.append(DRAFT, "\n## Cited\n\n![](../paper.pdf#page=9)\n\n![](../paper.pdf)\n\n![](../paper.pdf#page=10)\n")
    deck = Deck(wf)
    assert list(map(colour, images(deck))) == [RED, BLUE, GREEN]
    assert deck.notices.count("its last page is 9") == 2


@not_under_wine
def test_an_svg_reads_no_other_file_and_never_ends_the_build(wf):
    save_picture(private := wf.root / "private.png", colour=BLUE)
    link = f'<image width="40" height="20" href="{private.as_posix()}"/>'
    inner = b64encode(svg(link).encode()).decode()
    ground = '<rect width="40" height="20" fill="red"/>'
    files = {
        "links.svg": svg(link),
        "wraps.svg": svg(f'{ground}<image width="40" height="20" href="data:image/svg+xml;base64,{inner}"/>'),
        "entity.svg": f'<!DOCTYPE svg [<!ENTITY x SYSTEM "{private.as_uri()}">]><svg><text>&x;</text></svg>',
        "html.svg": svg(f"{ground}<foreignObject><p>A label</p></foreignObject>"),
        "deep.svg": svg("<g>" * 5000 + "</g>" * 5000),
    }
    log(wf, files)
    deck = Deck(wf)
    assert list(map(colour, images(deck))) == [RED]
    reasons = re.findall(r"artifacts/(\w+)-\w+\.svg: (it links|only a browser|it is empty)", deck.notices)
    assert dict(reasons) == {
        "links": "it links",
        "entity": "it is empty",
        "html": "only a browser",
        "deep": "it is empty",
    }


@pytest.mark.parametrize(
    ("name", "mode", "row"),
    [
        ("camera.tif", "I;16", struct.pack("<800H", *range(100, 4100, 5))),
        ("camera.png", "I;16", struct.pack("<800H", *range(100, 4100, 5))),
        ("motorola.tif", "I;16B", struct.pack(">800H", *range(1000, 61000, 75))),
        ("counts.tif", "I", struct.pack("=800i", *range(-400_000, 400_000, 1000))),
        ("heights.tif", "F", struct.pack("=800f", float("nan"), float("inf"), *(n / 1e6 for n in range(798)))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_deep_picture_keeps_its_shades(wf, name, mode, row):
    Image.frombytes(mode, (800, 100), row * 100).save(wf.root / name)
    wf("log", "Scan", "--artifacts", name)
    for image in (*images(Deck(wf)), *in_report(wf)):
        shades = [image.convert("L").getpixel((x, 50)) for x in range(10, 800)]
        assert len(set(shades)) > 150 and shades[0] < 10 and shades[-1] > 245
        assert image.height > 100, "the range is noted under it"


def test_a_stack_shows_one_frame_and_is_marked(wf):
    log(wf, {"stack.tif": encoded("TIFF", RED, GREEN, BLUE)})
    wf("harvest")
    wf.append(DRAFT, "\n## Deeper\n\n![](../stack.tif#page=3)\n")
    first, third = images(Deck(wf))
    assert (colour(first), colour(third)) == (RED, BLUE) and first.height > first.width / 2


def test_a_huge_picture_is_reduced_and_one_past_the_limit_is_named(wf):
    Image.new("1", (10_000, 9000)).save(wf.root / "huge.png")
    Image.new("1", (13_000, 12_000)).save(wf.root / "vast.png")
    wf("log", "Slides", "--artifacts", "huge.png,vast.png")
    deck = Deck(wf)
    assert [picture.image.size for picture in deck.pictures] == [(5000, 4500)]
    assert "over 150 million pixels" in deck.notices and "Warning" not in deck.notices


@not_under_wine
def test_redact_says_that_it_cannot_search_what_is_drawn(wf):
    log(wf, {"a.svg": svg("<desc>otter-4471</desc>"), "b.ipynb": notebook({"text/plain": "otter-4471"})})
    wf("harvest")
    answer = wf.json("redact", "otter-4471")
    assert len(answer["files"]) == 3 and len(answer["pictures"]) == 2
    log(wf, {"c.pdf": encoded("PDF", RED)})
    wf("harvest")
    unsearched = [problem["file"] for problem in wf.json("redact", "otter-4471", exits=1)["problems"]]
    assert any(file.startswith("_ppt_workspace/artifacts/c-") for file in unsearched)
