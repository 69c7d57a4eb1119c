"""Harvesting and building, on real files."""

from __future__ import annotations

import posixpath
import re
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pptx import Presentation

from workflow_journal.errors import BadInput, WorkflowError
from workflow_journal.language import language
from workflow_journal.present.cleaning import literal, one_line
from workflow_journal.present.deck import build_deck
from workflow_journal.present.draft_reader import read_draft
from workflow_journal.present.draft_writer import write_draft
from workflow_journal.present.harvest import harvest
from workflow_journal.present.slides import Paragraph, Slide
from workflow_journal.present.source import Source

OLD_TEMPLATE = """# tides — PPT 內容主檔

> 骨架

## Slide 1 — 封面

**標題**：tides
**組別 / 作者**：*（請填）*

---

## Slide 2 — 方法概覽

*（填入方法）*

![method flow](artifacts/method_flow.png)

---

## Slide N — 結論

*（填入結論）*

<!--
  使用說明
-->
"""


class Project:
    def __init__(self, root: Path) -> None:
        root.mkdir()
        self.root, self.folder = root, root / "_ppt_workspace"
        self.draft = self.folder / "content_draft.md"
        self.events, self.notices = [], []

    def log(self, title="Gauge checked", **fields):
        number = len(self.events) + 1
        texts = ["author", "phenomenon", "cause", "action", "verify", "metrics", "body", "verdict_note"]
        self.events.append(
            dict.fromkeys(texts, "")
            | {"ref": str(number), "time": "2026-03-01", "phase": 1, "title": title, "verdict": None}
            | {"slides": [], "artifacts": [], "stale": [], "superseded_by": None, "retracted": False}
            | fields
        )

    def source(self, phase=1):
        events = [event for event in self.events if event["phase"] == phase]
        lists = (["Refit the model"], ["No March data"], ["Which datum?"])
        places = (str(self.root), str(self.folder))
        return Source("tides", "Mei", "Forecast", phase, "Explore", events, *lists, *places, language("en"))

    def harvest(self, phase=1):
        return Path(harvest(self.source(phase), self.notices.append))

    def deck(self, phase=1, output=None):
        return Path(build_deck(self.source(phase), output and str(output), self.notices.append))

    def add_to_draft(self, markdown):
        self.draft.write_bytes(self.draft.read_bytes() + f"\n{markdown}\n".encode())

    def noticed(self, *words):
        return any(all(word in notice for word in words) for notice in self.notices)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "tides")


def slides(deck):
    return list(Presentation(str(deck)).slides)


def words(deck):
    shapes = (shape for slide in slides(deck) for shape in slide.shapes)
    return "\n".join(shape.text_frame.text for shape in shapes if shape.has_text_frame)


def pictures(deck):
    return [shape for slide in slides(deck) for shape in slide.shapes if shape.element.tag.endswith("}pic")]


def save_picture(path, size=(400, 100), **options):
    Image.new("RGB", size, "teal").save(path, **options)


def test_a_takeaway_is_the_title_and_the_notes_hold_its_event(project):
    project.log(slides=["Drift fell to 2 cm", "No gaps remain"], cause="Loose mount", verdict="PASS")
    slide = next(s for s in slides(project.deck()) if s.shapes.title.text == "Drift fell to 2 cm")
    assert slide.placeholders[1].text == "No gaps remain\nCause\tLoose mount\nVerdict\t✓ PASS"
    assert slide.notes_slide.notes_text_frame.text.startswith("Events: #1\nGauge checked\nCause: Loose mount")


def test_events_without_a_takeaway_count_and_withdrawn_ones_do_not(project):
    project.log("Wrong datum", superseded_by="3")
    project.log("Never happened", retracted=True, verdict="FAIL")
    project.log("Right datum", body="Typed by hand")
    shown = words(project.deck())
    assert all(text in shown for text in ("Right datum", "Typed by hand", "No March data", "Refit the model"))
    assert not re.search("Wrong|Never|FAIL", shown + project.draft.read_text("utf-8"))


def test_a_phase_with_nothing_in_force_writes_nothing(project):
    project.log(retracted=True)
    with pytest.raises(BadInput, match="no events in force"):
        project.deck()
    assert not project.folder.exists()


def test_the_package_is_whole_and_has_a_chinese_font(project):
    save_picture(project.root / "tide.png")
    project.log("潮位校正完成", artifacts=["tide.png"], cause="支架鬆動")
    deck = project.deck()
    with ZipFile(deck) as package:
        names = package.namelist()
        assert len(names) == len(set(names))
        for listing in (name for name in names if name.endswith(".rels")):
            for link in fromstring(package.read(listing)):
                target = posixpath.join(posixpath.dirname(listing), "..", link.get("Target"))
                assert posixpath.normpath(target).lstrip("/") in names
        assert package.read("ppt/theme/theme1.xml").count(b'<a:ea typeface="Microsoft JhengHei"/>') == 2
    pages = slides(deck)
    assert len({page.slide_id for page in pages}) == len(pages)
    assert all(len({shape.shape_id for shape in page.shapes}) == len(page.shapes) for page in pages)
    assert pages[2].element.xpath(".//a:r[a:t='潮位校正完成']/a:rPr/@lang") == ["zh-TW"]


@pytest.mark.parametrize("sentence", ["Reading {} was too high. ", "第{}筆潮位讀數偏高，", "deep/path/{}/"])
def test_long_text_continues_and_loses_nothing(project, sentence):
    takeaway = "".join(map(sentence.format, range(300)))
    save_picture(project.root / "tide.png")
    project.log("Long", slides=[takeaway], artifacts=["tide.png"])
    pages = [page for page in slides(project.deck()) if page.shapes.title.text.startswith("Long")]
    assert len(pages) > 4
    assert pages[1].shapes.title.text == f"Long (2/{len(pages)})"
    assert "".join("".join(page.placeholders[1].text for page in pages).split()) == "".join(takeaway.split())


def test_a_very_long_title_moves_into_the_body(project):
    title = "a very long title " * 30 + "ends"
    project.log(title)
    deck = build_deck(project.source()._replace(project="\x1b[1m" + title), None, project.notices.append)
    assert words(deck).count(title) == 2  # After the cover, and on the event's slide.
    assert slides(deck)[0].shapes.title.text.endswith("…")
    assert Presentation(deck).core_properties.title == title[:255]


def test_terminal_output_is_cleaned(project):
    project.log("\x1b[31mred\x1b[0m al\uffffe\ud800r\x07t", cause="one\r\ntwo")
    shown = words(project.deck())
    assert "red alert" in shown
    assert "one\vtwo" in shown


MARKUP = ["## Slide 9 — x", "<!-- kind: cover -->", "![a](b.png)", "```", "---", "1. ", "&amp;", "**", "    "]
typed = st.lists(st.sampled_from([*MARKUP, *"\n\n\\`_#>|-=+:<[]~ a潮1.)"]) | st.text(max_size=3)).map("".join)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(typed.filter(literal))
def test_a_users_text_stays_text_in_the_draft(pasted):
    text, line = literal(pasted), literal(one_line(pasted))
    body = (Paragraph(text, level=1), Paragraph(text), Paragraph(text, label="Cause"))
    written = [Slide("text", line, body, footer=line, notes=(text, text))]
    assert read_draft(write_draft(written, language("en")), "draft.md", pytest.fail) == written


def test_pictures_keep_their_shape_and_have_alt_text(project):
    turned = Image.Exif()
    turned[0x0112] = 6
    save_picture(project.root / "潮位 (1).png")
    save_picture(project.root / "tall.webp", (100, 200))
    save_picture(project.root / "phone.jpg", exif=turned)
    project.log(slides=["Peaks line up"], artifacts=["潮位 (1).png", "tall.webp", "phone.jpg"])
    shown = pictures(project.deck())
    assert [round(picture.width / picture.height, 2) for picture in shown] == [4, 0.5, 0.25]
    assert {picture.element.nvPicPr.cNvPr.get("descr") for picture in shown} == {"Peaks line up"}


def test_unusable_pictures_are_named_and_the_deck_still_builds(project):
    whole = BytesIO()
    Image.effect_noise((200, 200), 50).save(whole, "PNG")
    (project.root / "half.png").write_bytes(whole.getvalue()[:2000])
    (project.root / "plot.svg").write_text("<svg/>")
    project.log(artifacts=["gone.png", "half.png", "plot.svg"])
    assert pictures(project.deck()) == []
    assert all(project.noticed("left out", name) for name in ("gone.png", "half", "plot.svg"))


def test_nothing_outside_the_project_is_copied_embedded_or_located(project, tmp_path):
    private = tmp_path / "private.png"
    save_picture(private)
    project.log(artifacts=[str(private), "../private.png", str(project.root / "fit.py")])
    assert str(tmp_path) not in project.harvest().read_text("utf-8")
    project.add_to_draft("![mine](../../private.png)")
    assert pictures(project.deck()) == []
    assert not (project.folder / "artifacts").exists()
    assert project.noticed("../../private.png", "outside the project")


@pytest.mark.skipif(sys.platform == "win32", reason="making links needs a privilege")
def test_links_bring_in_neither_outside_files_nor_secrets(project, tmp_path):
    save_picture(tmp_path / "private.png")
    (project.root / ".env").write_text("KEY=1")
    (project.root / "out.png").symlink_to(tmp_path / "private.png")
    (project.root / "key.png").symlink_to(project.root / ".env")
    project.log(artifacts=["out.png", "key.png"])
    assert pictures(project.deck()) == []
    assert not (project.folder / "artifacts").exists()


def test_an_unedited_draft_follows_the_journal_even_with_crlf(project):
    project.log()
    project.draft.write_bytes(project.harvest().read_bytes().replace(b"\n", b"\r\n"))
    project.log("Second look")
    assert "Second look" in words(project.deck())
    assert project.noticed("refreshed")


def test_an_edited_draft_is_kept_and_said_to_be_behind(project):
    project.log()
    project.harvest()
    project.add_to_draft("## Slide 9 — Thanks")
    edited = project.draft.read_bytes()
    project.deck()
    assert not project.noticed("behind")

    project.log("Second look")
    assert "Thanks" in words(project.deck())
    assert project.draft.read_bytes() == edited
    assert project.noticed("behind the journal", "content_draft.phase1.new.md")
    assert "Second look" in (project.folder / "content_draft.phase1.new.md").read_text("utf-8")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp950"])
def test_each_phase_keeps_its_own_draft_even_one_rewritten_from_scratch(project, encoding):
    project.log()
    project.log("Model fitted", phase=2)
    mine = "## Slide 1 - 我們的潮位觀測結果\n\n- 校正之後，每一個測站的誤差都小於兩公分\n".encode(encoding)
    project.harvest().write_bytes(mine)
    second = words(project.deck(phase=2))
    assert "Model fitted" in second
    assert "潮位" not in second
    assert slides(project.deck(phase=1))[0].shapes.title.text == "我們的潮位觀測結果"
    assert project.draft.read_bytes() == mine


def test_an_unfilled_old_template_is_set_aside(project):
    project.log()
    project.folder.mkdir()
    project.draft.write_text(OLD_TEMPLATE, "utf-8")
    assert "Gauge checked" in words(project.deck())
    assert (project.folder / "content_draft.template.md").read_text("utf-8") == OLD_TEMPLATE


def test_a_partly_filled_old_template_is_a_persons_draft(project):
    project.log()
    project.folder.mkdir()
    project.draft.write_text(OLD_TEMPLATE.replace("*（填入方法）*", "調和分析"), "utf-8")
    shown = words(project.deck())
    assert "調和分析" in shown
    assert not re.search("請填|結論", shown)


def test_typed_markdown_reaches_the_slide(project):
    project.log()
    project.harvest().write_text(
        "## Plan\n\n3. *fit* a List<int>\n   - check\n---\n| a | b |\n|---|---|\n| 1 | 2 |\n\n> Say hello\n"
    )
    (slide,) = slides(project.deck())
    paragraphs = slide.placeholders[1].text_frame.paragraphs
    assert [(p.text, p.level) for p in paragraphs] == [
        ("fit a List<int>", 0),
        ("check", 1),
        ("a | b", 0),
        ("1 | 2", 0),
    ]
    assert slide.element.xpath(".//a:buAutoNum/@startAt") == ["3"]
    assert slide.notes_slide.notes_text_frame.text == "Say hello"


@pytest.mark.parametrize(
    ("markdown", "complaint"),
    [
        ("## One\n<!-- kind: pie -->\n", r"content_draft.md:2: `pie` is not a kind"),
        ("just a thought\n", "no slide in it"),
        ("## One\n" * 1001, "more than 1,000 slides"),
    ],
    ids=["unknown kind", "no slides", "too many"],
)
def test_a_draft_that_cannot_be_built_says_why(project, markdown, complaint):
    project.log()
    project.harvest().write_text(markdown)
    with pytest.raises(WorkflowError, match=complaint):
        project.deck()


def test_a_fence_left_open_is_pointed_out(project):
    project.log()
    project.harvest().write_text("## Slide 1 - One\n```\ncode\n## Slide 2 - Two\n")
    project.deck()
    assert project.noticed("content_draft.md:2", "left open")


def test_a_deck_is_replaced_until_someone_changes_it(project):
    project.log()
    first = project.deck()
    assert project.deck() == first

    theirs = Presentation(str(first))
    theirs.slides[0].shapes.title.text = "My title"
    theirs.save(str(first))
    assert project.deck().name == project.deck().name == "phase1.2.pptx"
    with pytest.raises(BadInput, match="was changed"):
        project.deck(output=first)
    assert "My title" in words(first)


def test_an_open_deck_is_left_alone(project):
    project.log()
    first = project.deck()
    first.with_name(f"~${first.name}").touch()
    assert project.deck() != first
    assert project.noticed("is open")


def test_an_output_that_cannot_be_written_says_that_nothing_was_saved(project):
    project.log()
    (project.root / "file").touch()
    with pytest.raises(WorkflowError, match="was not saved"):
        project.deck(output=project.root / "file" / "talk.pptx")


def test_harvest_runs_with_nothing_installed(project):
    save_picture(project.root / "tide.png")
    project.log(artifacts=["tide.png"])
    program = (
        "from workflow_journal.language import language\n"
        "from workflow_journal.present.harvest import Source, harvest\n"
        f"harvest(Source(*{project.source()[:-1]!a}, language('en')), print)"
    )
    subprocess.run([sys.executable, "-S", "-c", program], cwd=Path(__file__).parents[1] / "scripts", check=True)
    assert "(artifacts/tide-" in project.draft.read_text("utf-8")
