"""Building: native slides that lose nothing, on our themes or a user's template."""

import posixpath
import re
import shutil
from io import BytesIO
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pptx import Presentation
from pptx.enum.chart import XL_CHART_TYPE

from deck_support import DRAFT, Deck, plotted, save_picture, words
from workflow_journal.features.deck.artifacts import Artifacts
from workflow_journal.features.deck.layout.pages import KINDS, paginate
from workflow_journal.features.deck.layout.shapes import Block, Grid
from workflow_journal.features.deck.layout.stage import house_stage
from workflow_journal.features.deck.layout.typesetting import height
from workflow_journal.features.deck.selection import Selection
from workflow_journal.features.deck.slides import Paragraph, Slide, characters, phrase
from workflow_journal.features.deck.source import Listing, read_source
from workflow_journal.features.deck.story.talk import plan_talk
from workflow_journal.store.project import Project
from workflow_journal.workspace.layout import find_workspace


@pytest.fixture
def logged(wf):
    wf.log_many([{"title": "潮位校正完成", "cause": "支架鬆動", "metrics": "drift 9 cm → 2 cm"}])
    return wf


def parts(deck):
    """By name, once the package is found to be whole."""
    with ZipFile(deck.path) as package:
        names = package.namelist()
        assert len(names) == len(set(names))
        for listing in (name for name in names if name.endswith(".rels")):
            for link in fromstring(package.read(listing)):
                target = posixpath.join(posixpath.dirname(listing), "..", link.get("Target"))
                assert posixpath.normpath(target).lstrip("/") in names
        assert all(len({shape.shape_id for shape in slide.shapes}) == len(slide.shapes) for slide in deck.slides)
        return {name: package.read(name) for name in names}


def test_themes_and_fonts_live_in_the_theme_and_not_on_the_slides(logged):
    light = parts(Deck(logged))
    logged.write("workflow.toml", '[deck]\ntheme = "dark"\nchinese_font = "PingFang TC"\n')
    dark = parts(Deck(logged))
    theme, slide = "ppt/theme/theme1.xml", "ppt/slides/slide2.xml"
    assert light[theme].count(b'<a:ea typeface="Microsoft JhengHei"/>') == 2
    assert dark[theme].count(b'<a:ea typeface="PingFang TC"/>') == 2
    assert b'<a:lt1><a:srgbClr val="FFFFFF"' in light[theme] and b'<a:lt1><a:srgbClr val="FFFFFF"' not in dark[theme]
    assert light[slide] == dark[slide] and b"srgbClr" not in light[slide] and b'lang="zh-TW"' in light[slide]
    assert "light, dark" in logged.refuses("deck", "--theme", "pink")


def test_charts_are_native_and_drawn_only_from_one_unit(wf):
    wf.write("days.csv", "day,low (m),high (m)\n" + "".join(f"{day},{day},{day * 2}\n" for day in range(20)))
    wf.write("mixed.csv", "site,depth,visits\n" + "".join(f"s{n},{n},7\n" for n in range(1204)))
    wf.log_many(
        [
            {"title": "Change", "metrics": "import 48 min → 8 min"},
            {"title": "Sizes", "metrics": "=year 10.01 GB; jan 0.85 GB; savings 88%"},
            {"title": "Unlike", "metrics": "rows 1200; errors 3"},
            {"title": "Series", "artifacts": ["days.csv"]},
            {"title": "Table", "artifacts": ["mixed.csv"]},
            *({"title": "Fit", "metrics": f"error {error} cm"} for error in (9, 5, 4)),
        ]
    )
    deck = Deck(wf)
    change, series, trend = (chart for chart in deck.charts if "jan" not in plotted(chart)[0])
    assert plotted(change) == (["Before", "After"], [(48, 8)])
    assert series.chart_type == XL_CHART_TYPE.LINE and plotted(series)[1][1][-1] == 38
    assert plotted(trend) == (["#6", "#7", "#8"], [(9, 5, 4)])
    assert "1200\nrows" in words(deck.slide("Unlike"))
    assert "9 of 1,204 rows" in words(deck.slide("Table"))
    assert "Change: import Before 48 min; import After 8 min" in deck.slide("Change").element.xpath("//@descr")


def test_pictures_keep_their_shape_and_unusable_ones_are_named(wf):
    turned, whole = Image.Exif(), BytesIO()
    turned[0x0112] = 6
    save_picture(wf.root / "潮位 (1).png")
    save_picture(wf.root / "tall.webp", (100, 200))
    save_picture(wf.root / "phone.jpg", exif=turned)
    Image.effect_noise((200, 200), 50).save(whole, "PNG")
    wf.write("half.png", whole.getvalue()[:2000])
    wf.write("plot.svg", "<svg/>")
    files = ["潮位 (1).png", "tall.webp", "phone.jpg", "gone.png", "half.png", "plot.svg"]
    wf.log_many([{"title": "Plots", "slides": ["Peaks line up"], "artifacts": files}])
    deck = Deck(wf)
    assert [round(picture.width / picture.height, 2) for picture in deck.pictures] == [4, 0.5, 0.25]
    assert deck.pictures[1].element.nvPicPr.cNvPr.get("descr") == "Peaks line up: tall"
    assert all(f"{name}" in deck.notices for name in ("gone.png", "half-", "plot-"))


texts = st.builds(
    lambda word, count: phrase(word * count), st.sampled_from(["qq ", "潮位，", "q/"]), st.sampled_from([1, 9, 300])
)
paragraphs = st.tuples(
    texts, st.sampled_from([("", 0, 0, ""), ("Cause", 0, 0, ""), ("", 1, 2, ""), ("", 0, 0, "8%")])
).map(lambda pair: Paragraph(pair[0], *pair[1]))
tables = st.integers(1, 4).flatmap(
    lambda count: st.lists(st.tuples(*[texts] * count), max_size=8).map(lambda rows: ((phrase("H"),) * count, *rows))
)


@settings(max_examples=60)
@given(st.sampled_from(list(KINDS)), st.lists(paragraphs, max_size=6), st.lists(tables, max_size=1))
def test_every_kind_takes_any_content_and_neither_loses_nor_overflows(kind, body, grids):
    stage = house_stage()
    shown = []
    for page in paginate(Slide(kind, phrase("Title"), tuple(body), tables=tuple(grids)), stage):
        for shape in page.shapes:
            assert shape.box.bottom <= 500
            if isinstance(shape, Block):
                inner = shape.box.inset(shape.padding[0], 0)
                assert height(shape.lines, inner.width, stage) <= inner.height
                shown += shape.lines
            elif isinstance(shape, Grid):
                shown += [cell for row in shape.cells for cell in row]
    given_texts = [one.text for one in body] + [cell for grid in grids for row in grid for cell in row]
    for letter in "q潮":
        assert sum(characters(line.text).count(letter) for line in shown) == "".join(
            map(characters, given_texts)
        ).count(letter)


def test_long_and_pasted_text_is_cleaned_and_continues(wf):
    title, takeaway = (
        "\x1b[31mred\x1b[0m al\uffffert " * 40 + "ends",
        "".join(f"Reading {n} was high. " for n in range(200)),
    )
    wf.log_many([{"title": title, "slides": [takeaway]}])
    deck = Deck(wf)
    assert "red alert " * 40 + "ends" in deck.text
    assert re.findall(r"Reading (\d+) was high\.", deck.text) == list(map(str, range(200)))
    assert re.fullmatch(r"Event #1 \(2/\d\)", deck.titles[2])


def test_what_a_title_or_footer_cannot_hold_is_whole_in_the_body_or_notes(logged):
    title, footer = "Tides rose. " + "And rose " * 40 + "again", "Event #1 · " + "long " * 60 + "name"
    logged.write(DRAFT, f"## {title}\n\n###### {footer}\n")
    deck = Deck(logged)
    assert deck.titles == ["Tides rose"] and title in deck.text and "long" not in deck.text
    assert deck.slides[0].notes_slide.notes_text_frame.text == footer


def test_typed_markdown_reaches_the_slide(logged):
    table = "| a | b |\n|---|---|\n| =x | 1 m |\n| y | 2 {} |\n"
    chart = "##\u3000Plot\n<!-- kind: chart -->\n" + table
    logged.write(
        DRAFT,
        "## Plan\n\n3. *fit* a List<int>\n   - check\n4. ship\n\n> Hello\n" + chart.format("m") + chart.format("s"),
    )
    deck = Deck(logged)
    body = deck.slides[0].placeholders[1].text_frame.paragraphs
    assert [(one.text, one.level) for one in body] == [("fit a List<int>", 0), ("check", 1), ("ship", 0)]
    assert deck.slides[0].element.xpath(".//a:buAutoNum/@startAt") == ["3", "3"]
    assert deck.slides[0].notes_slide.notes_text_frame.text == "Hello"
    [drawn] = deck.charts
    with ZipFile(BytesIO(drawn.part.chart_workbook.xlsx_part.blob)) as workbook:
        assert b"<f>" not in workbook.read("xl/worksheets/sheet1.xml")
    assert "2 s" in words(deck.slides[2]) and "no chart was drawn" in deck.notices


@pytest.mark.parametrize(
    ("markdown", "complaint"),
    [
        ("## One\n<!-- kind: pie -->\n", "content_draft.md:2: `pie` is not a kind"),
        ("just a thought\n", "no slide in it"),
        ("## One\n" * 1001, "more than 1,000 slides"),
        ("## Slide 1 - One\n```\ncode\n## Slide 2 - Two\n", "content_draft.md:2: this block takes in the slides"),
    ],
    ids=["unknown kind", "no slides", "too many", "open fence"],
)
def test_a_faulty_draft_is_explained(logged, markdown, complaint):
    logged.write(DRAFT, markdown)
    assert complaint in logged.run("deck", exits=None).stderr


def test_a_template_keeps_its_page_and_layouts_and_loses_its_slides(logged):
    theirs, saved = Presentation(), BytesIO()
    theirs.slides.add_slide(theirs.slide_layouts[1]).shapes.title.text = "Last year"
    theirs.save(saved)
    with ZipFile(saved) as source, ZipFile(logged.root / "lab.potx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b".presentation.main", b".template.main"))
    deck = Deck(logged, "--template", "lab.potx")
    content = parts(deck)
    assert deck.presentation.slide_width == theirs.slide_width
    assert [slide.slide_layout.name for slide in deck.slides[:2]] == ["Title Slide", "Two Content"]
    assert not any(b"Last year" in part for part in content.values())
    assert b"JhengHei" in content["ppt/theme/theme1.xml"] and len(deck.charts) == 1

    for layout in list(theirs.slide_layouts)[2:]:
        theirs.slide_layouts.remove(layout)
    body = theirs.slide_layouts[1].placeholders[1].element
    body.getparent().remove(body)
    theirs.save(logged.root / "bare.pptx")
    assert "no layout with a title" in logged.refuses("deck", "--template", "bare.pptx")
    assert "not a PowerPoint" in logged.refuses("deck", "--template", "JOURNAL.md")


def test_a_deck_is_replaced_until_someone_changes_or_opens_it(logged):
    first = Deck(logged)
    assert Deck(logged).path == first.path
    first.slides[0].shapes.title.text = "My title"
    first.presentation.save(str(first.path))
    theirs = first.path.read_bytes()
    assert Deck(logged).path.name == "phase1.2.pptx"
    assert "was changed" in logged.refuses("deck", "-o", first.path)
    logged.write("_ppt_workspace/~$phase1.2.pptx", "")
    assert Deck(logged).path.name == "phase1.3.pptx"
    assert first.path.read_bytes() == theirs
    assert "was not saved" in logged.run("deck", "-o", "JOURNAL.md/talk.pptx", exits=1).stderr


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_pdf_has_a_page_for_each_slide(logged):
    built = logged.json("deck", "--pdf")
    with open(built["pdf"], "rb") as pdf:
        assert len(re.findall(rb"/Type ?/Page\b", pdf.read())) == built["slides"]


def test_a_listing_on_the_source_gets_a_table_slide(logged):
    listing = Listing("One of two requirements is proven", [["Id", "State"], ["R1", "✓ proven"], ["R2", "× open"]])
    with Project(find_workspace(str(logged.root))) as project:
        source = read_source(project, Selection(1))._replace(listings=(listing,))
        artifacts = Artifacts(project, source.events, source.fingerprints)
        [slide] = (one for one in plan_talk(source, artifacts, 20).slides if one.kind == "table")
    assert [list(map(characters, row)) for row in slide.tables[0]] == listing.rows


def test_notices_and_refusals_are_in_the_language_of_the_workspace(folder):
    folder("init", "--flat", "--lang", "zh-TW")
    assert "階段 1 沒有仍成立的事件" in folder.run("deck", exits=2).stderr
    folder.write("plot.png", "no picture")
    folder("log", "下載完成", "--artifacts", "plot.png")
    folder.write("_ppt_workspace/phase1.pptx", "mine")
    notices = folder.run("deck").stderr
    assert "略過圖片 plot.png" in notices and "it is not" not in notices
    assert "不是 workflow 產生的，因此保持原樣，改為產生 phase1.2.pptx" in notices
    assert "不是 workflow 產生的" in folder.run("deck", "-o", "_ppt_workspace/phase1.pptx", exits=2).stderr
    assert "不是 .pptx 檔名" in folder.run("deck", "-o", "", exits=2).stderr
    folder.append("_ppt_workspace/content_draft.md", "\n我的話\n")
    folder("log", "清理完成")
    assert "保留了你的修改並跟上日誌" in folder.run("harvest").stderr
