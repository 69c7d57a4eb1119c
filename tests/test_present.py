"""Harvesting: the story, the drafts and the files beside them."""

import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deck_support import DRAFT, Deck, save_picture, words
from support import need_git
from workflow_journal.core.text import language
from workflow_journal.features.deck.draft.reader import read_draft
from workflow_journal.features.deck.draft.writer import write_draft
from workflow_journal.features.deck.sheets import read_sheet
from workflow_journal.features.deck.slides import Paragraph, Slide, literal, phrase
from workflow_journal.journal.metrics import quantity, read_metrics


def test_a_phase_is_told_as_a_story(wf):
    need_git()  # It names the author.
    wf.write("workflow.toml", '[deck]\ngroup = "Coast group"\n')
    wf("goal", "Forecast the tide")
    wf("criterion", "Error under a hand's width")
    wf("blocker", "No March data")
    fix = {"phenomenon": "Readings wander", "cause": "Loose mount", "action": "Bolt it down", "verdict": "PASS"}
    wf.log_many(
        [
            {"title": "Gauge drifts", "verdict": "FAIL", "task": "T1", "cause": "Not known yet"},
            {"title": "Mount fixed", "task": "T1", "slides": ["A bolt ended the drift"], **fix},
            {"title": "Wrong datum", "slides": ["The sea fell"]},
            {"title": "Right datum", "supersedes": "3", "metrics": "offset 12 cm"},
            {"title": "Never happened", "verdict": "FAIL"},
        ]
    )
    wf("retract", "5")
    wf("task", "done", "T1")
    deck = Deck(wf)
    assert deck.titles[1:3] == ["Forecast the tide", "How the work went, step by step"]
    assert deck.titles[3:] == ["Right datum", "Gauge drifts", "A bolt ended the drift", "What is still open"]
    assert "Tester · Coast group" in words(deck.slides[0])
    assert "Problem\nReadings wander\nCause\nLoose mount\nFix\nBolt it down" in words(deck.slides[5])
    assert deck.slides[5].notes_slide.notes_text_frame.text.startswith("Events: #2\nMount fixed\nPhenomenon: ")
    still_open = words(deck.slides[6])
    assert "No March data" in still_open and "hand's width" in still_open and "drifts" not in still_open
    written = "".join(wf.read(f"_ppt_workspace/{name}.md") for name in ("content_draft", "decisions", "findings"))
    assert not re.search("Wrong datum|sea fell|Never", deck.text + written)
    assert "Bolt it down" in wf.read("_ppt_workspace/decisions.md")
    assert "offset 12 cm" in wf.read("_ppt_workspace/findings.md")


def test_code_goes_to_the_notes_and_a_stale_result_is_flagged(wf):
    wf.write("fit.py", "one")
    fields = {"action": "SELECT * FROM tides", "cause": "A **full** scan of 2**10 rows", "artifacts": ["fit.py"]}
    wf.log_many([{"title": "Ran /home/someone/work/fit.py", "slides": ["Scans are slow"], **fields}])
    wf.write("fit.py", "two")
    slide = Deck(wf).slide("Scans are slow")
    assert all(text in words(slide) for text in ("A full scan of 2**10 rows", "Files changed since", "Ran fit.py"))
    assert "SELECT" not in words(slide)
    assert "SELECT * FROM tides" in slide.notes_slide.notes_text_frame.text


def test_a_slide_shows_whole_sentences_and_whole_titles(wf):
    title = "Moved every gauge of the northern coast to the new datum, and checked each against its benchmark"
    fields = {"cause": "The datum moved. It was found by SELECT * FROM tides", "action": "Walked " + "and " * 60 + "on"}
    wf.log_many([{"title": title, "verify": "They agree", **fields}] * 7)
    deck = Deck(wf)
    assert "The datum moved." in deck.text and title in words(deck.slides[-1])
    assert not re.search("…|It was found|Walked", deck.text)


def test_only_a_number_that_bears_on_the_claim_is_shown_large(wf):
    metrics = "deploy ~10s; 10 rows returned; savings 88%"
    wf.log_many([{"title": "Run", "slides": ["One deploy saves 88%"], "metrics": metrics}])
    wf("harvest")
    assert re.findall(r"(?m)^### (.*)", wf.read(DRAFT)) == ["88% — savings"]


def test_a_fix_is_not_told_twice(wf):
    steps = {"phenomenon": "Readings wander", "cause": "Loose mount", "action": "Bolt it down", "verify": "It holds"}
    result = {"supersedes": "1", "metrics": "drift 9 cm → 2 cm", "slides": ["The drift has ended"]}
    wf.log_many([{"title": "Gauge drifts"}, {"title": "Mount fixed", **steps, **result}])
    deck = Deck(wf)
    assert len(deck.charts) == 1 and [deck.text.count(text) for text in steps.values()] == [1] * 4


def test_thin_events_share_a_slide_and_starter_tasks_are_no_next_steps(wf):
    wf.log_many([{"title": f"Step {n}", "cause": f"Reason {n}"} for n in range(3)])
    wf("task", "add", "Survey the pier")
    deck = Deck(wf)
    assert deck.titles[2:] == ["What was done and found", "Survey the pier"]
    assert "Step 2\nCause: Reason 2" in words(deck.slides[2])


@pytest.mark.parametrize(
    "saved",
    [
        b'\xef\xbb\xbfsite,visits\r\nPier,"1,200"\r\nBay,800\r\n',
        b"Visits, by site;\nExported:;today\n;\nsite;visits\nPier;1200\nBay;800\nTotal;2000\n",
        b"sep=,\n,site,visits,\n,Pier,1200,\n,Bay,800,\n",
        "各測站的到訪人數\n測站,到訪人數\n基隆港,1200\n花蓮港,800\n合計,2000\n".encode("cp950"),
    ],
)
def test_a_csv_is_charted_however_it_was_saved(saved):
    sheet = read_sheet("visits.csv", saved)
    assert sheet.chart and [quantity(value).number for _, value in sheet.rows[1:]] == [1200, 800]


@pytest.mark.parametrize(
    "saved",
    [
        "site;visits\nPier;1.200\nBay;800",
        "site;depth\nPier;1,5\nBay;2",
        "site,visits\nPier,1\nBay,2\nCape,4\nCoast,7",
        "item,value\nDepth (m),12\nWind (kn),30",
        "site,year\nPier,1998\nBay,2004",
    ],
)
def test_a_csv_that_a_chart_could_misread_stays_a_table(saved):
    sheet = read_sheet("sites.csv", saved.encode())
    assert not sheet.chart and sheet.rows == [re.split(";" if ";" in row else ",", row) for row in saved.split("\n")]


def test_a_long_phase_gives_a_talk_and_says_what_it_left(wf):
    wf.log_many(
        {"title": f"Run {n}", "cause": "Noise", "slides": [f"Claim {n}."], "verdict": "WARN"} for n in range(150)
    )
    deck = Deck(wf)
    assert 18 <= len(deck.slides) <= 20
    counts = re.search(r"(\d+) events are shown, (\d+) .* and (\d+) are left out", deck.notices)
    assert sum(map(int, counts.groups())) == 150
    assert len(set(re.findall(r"Claim \d+\.", deck.text))) == int(counts[1])
    assert "of the 150 events" in deck.titles[-1]
    wf("harvest", "--max-slides", "5")
    assert len(Deck(wf).slides) <= 5
    assert "1,000" in wf.refuses("harvest", "--max-slides", "1001")


def test_every_takeaway_of_a_talk_length_phase_is_shown(wf):
    wf.log_many({"title": f"Run {n}", "cause": "Noise", "slides": [f"Claim {n}.", f"More {n}."]} for n in range(18))
    deck = Deck(wf)
    assert len(deck.slides) <= 20
    assert all(f"{word} {n}." in deck.text for word in ("Claim", "More") for n in range(18))


def test_tags_and_phases_choose_the_events_and_deck_builds_what_was_harvested(wf):
    wf.log_many([{"title": "Old gauge", "tags": ["gauge"]}, {"title": "Old model"}])
    wf("phase", "close")
    wf.log_many([{"title": "New gauge", "tags": ["gauge"]}])
    assert "Old" not in Deck(wf).text
    wf("harvest", "--all", "--tag", "Gauge")
    deck = Deck(wf)
    assert deck.path.name == "all-gauge.pptx"
    assert "Old gauge" in deck.text and "New gauge" in deck.text and "Old model" not in deck.text
    assert "no events in force with the tag rain" in wf.refuses("harvest", "--tag", "rain")


@pytest.mark.parametrize(
    ("recorded", "read"),
    [
        ("import 48 min → 8 min", [("import", [48, 8])]),
        ("import 48 -> 8 min", [("import", [48, 8])]),
        ("延遲從 900 ms 降到 80 ms", [("延遲", [900, 80])]),
        ("S3 data: 9.32 GB; p95=1,200 ms, cost $3", [("S3 data", [9.32]), ("p95", [1200]), ("cost", [3])]),
        ("scan 125x less (10 GB → 0.08 GB)", [("scan", [125]), ("scan", [10, 0.08])]),
        ("import 2 min → 30 s", [("import", [30])]),
        ("wait 5 ms to 10 ms", [("wait", [])]),
        ("deploy ~10s", [("deploy", [])]),
        ("mass 1,5 kg", []),
        ("run 1 10 GB; built 2026-03-01; loss nan", [("loss", [])]),
    ],
)
def test_only_unambiguous_numbers_can_be_plotted(recorded, read):
    assert [(one.label, [step.number for step in one.steps]) for one in read_metrics(recorded)[0]] == read


MARKUP = ["## Slide 9 — x", "<!-- kind: cover -->", "![a](b.png)", "```", "---", "1. ", "&amp;", "**", "    "]
typed = st.lists(st.sampled_from([*MARKUP, *"\n\n\\`_#>|-=+:<[]~ a潮1.)"]) | st.text(max_size=3)).map("".join)


@given(typed.filter(literal))
def test_a_users_text_stays_text_in_the_draft(pasted):
    text, line = literal(pasted), phrase(pasted)
    body = (Paragraph(text, level=1), Paragraph(text), Paragraph(text, label="Cause"), Paragraph(line, figure="8%"))
    written = [Slide("text", line, body, (), (((line, line), (line, ())),), line, line, (text, text))]
    assert read_draft(write_draft(written, language("en")), "draft.md", pytest.fail) == written


def test_nothing_outside_the_project_and_no_secret_is_copied_or_shown(repo, tmp_path):
    save_picture(tmp_path / "private.png")
    save_picture(repo.root / "out/plot.png")
    repo.append(".gitignore", "\nout/\n.env\n")
    files = {".env": "A=hidden", "credentials.csv": "a,b\nc,hidden", "users.csv": "name,password\na,hidden"}
    for name, content in {**files, "out/people.csv": "name,town\na,hidden"}.items():
        repo.write(name, content)
    paths = [*files, "out/people.csv", "out/plot.png", str(tmp_path / "private.png"), "../private.png"]
    if sys.platform != "win32":  # There, making links needs a privilege.
        for name, target in {"a.png": tmp_path / "private.png", "b.png": ".env", "c.csv": ".env"}.items():
            (repo.root / name).symlink_to(target)
            paths.append(name)
    repo.log_many({"title": "Files", "artifacts": [path]} for path in paths)
    repo("harvest")
    repo.append(DRAFT, "\n## Mine\n\n![mine](../../private.png)\n")
    deck = Deck(repo)
    assert len(deck.pictures) == 1
    assert [path.name[:5] for path in (repo.root / "_ppt_workspace/artifacts").iterdir()] == ["plot-"]
    assert "hidden" not in repo.read(DRAFT) and str(tmp_path) not in repo.read(DRAFT)
    assert "../../private.png: it is outside the project" in deck.notices


def test_copies_that_no_draft_shows_are_pruned_and_a_persons_files_are_not(wf):
    save_picture(wf.root / "tide.png")
    wf.log_many([{"title": "Plotted", "artifacts": ["tide.png"]}])
    wf("harvest", python=["-S"])
    [first] = (wf.root / "_ppt_workspace/artifacts").iterdir()
    wf.write("_ppt_workspace/artifacts/mine-0123abcd.png", "mine")
    save_picture(wf.root / "tide.png", colour="red")
    wf.log_many([{"title": "Plotted again", "supersedes": "1", "artifacts": ["tide.png"]}])
    wf("harvest")
    assert not first.exists()
    assert len(list(first.parent.iterdir())) == 2
