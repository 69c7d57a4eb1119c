"""Harvesting: which events, the draft, and the files beside it."""

import re
import sys
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deck_support import DRAFT, Deck, save_picture, words
from workflow_journal.core.text import language
from workflow_journal.features.deck.draft.reader import read_draft
from workflow_journal.features.deck.draft.writer import write_draft
from workflow_journal.features.deck.slides import Paragraph, Slide, literal, phrase
from workflow_journal.journal.metrics import read_metrics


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


def typed_event(number, day, title):
    return f"\n### [{day} 09:00] Event #{number} — {title}\n\n**Cause**: Weather\n**Action**: Waited\n"


def test_a_week_spans_phases_and_shows_the_tasks_finished_in_it(wf):
    monday = date.today() - timedelta(date.today().weekday())
    wf.append("JOURNAL.md", typed_event(1, monday - timedelta(1), "Last week") + typed_event(2, monday, "On Monday"))
    wf("task", "add", "Old survey")
    wf.append("JOURNAL.md", f"\n- [{monday - timedelta(3)} 10:00] Task T3 done: Old survey\n")
    wf("task", "add", "New survey")
    wf("task", "done", "T4")
    wf("phase", "close")
    wf.log_many([{"title": "Today", "cause": "Tide", "action": "Measured"}])
    for since in ("本週", "monday", str(monday)):
        deck = Deck(wf, "--since", since)
        assert deck.path.name == f"since-{monday}.pptx" and deck.titles[1:3] == ["On Monday", "Today"]
        assert "New survey" in deck.text and "Old survey" not in deck.text and f"Since {monday}" in deck.text
    assert Deck(wf).path == deck.path
    assert "Today" not in Deck(wf, "--since", "monday", "--phase", "1").titles
    assert "Old survey" in Deck(wf, "--phase", "1").text
    assert "nothing to present was logged since 2999-01-01" in wf.refuses("deck", "--since", "2999-01-01")
    assert "not clearly a date" in wf.refuses("harvest", "--since", "lately")


def test_a_sprint_with_no_event_still_shows_its_tasks(wf):
    for number in range(3, 17):
        wf("task", "add", f"Ticket {number}")
        wf("task", "done", f"T{number}")
    wf("task", "reopen", "T3")
    deck = Deck(wf, "--since", "7d")
    assert deck.titles[1].startswith("13 tasks were finished")
    assert (
        re.findall(r"Ticket (\d+)", deck.text) == [*map(str, range(4, 17)), "3"] and "Next steps\nTicket 3" in deck.text
    )


def test_the_cover_has_the_events_authors_and_a_title_that_lasts(repo):
    for author in ("Mei", "Kai", "Kai"):
        repo.git("config", "user.name", author)
        repo("log", f"Seen by {author}")
    repo.git("config", "user.name", "Presenter")
    repo.write("workflow.toml", '[deck]\ntitle = "Tides"\ngroup = "Coast group"\n')
    deck = Deck(repo)
    assert deck.titles[0] == "Tides" and "Kai, Mei · Coast group" in words(deck.slides[0])
    repo("harvest", "--title", "第 3 週 *進度*")
    repo("log", "Later", "--cause", "Rain", "--action", "Waited")
    deck = Deck(repo)
    assert deck.titles[0] == "第 3 週 *進度*" and "Later" in deck.titles and "unsettled" not in deck.notices
    assert "the title is empty" in repo.refuses("deck", "--title", " ")


def test_the_old_tools_own_event_is_no_finding_and_its_heading_names_the_project(folder):
    setup = "### [2026-03-01 09:00] 事件 #1 — 專題初始化\n\n**現象**：骨架\n**Tags**：#init #workflow-bootstrap\n"
    work = "### [2026-03-02 09:00] 事件 #2 — 校正潮位計\n\n- 重新鎖緊支架\n  並且上漆\n- 比對 **基準點**\n"
    folder.write("notes/JOURNAL.md", f"# harbour — 實驗記錄\n\n{setup}\n---\n\n{work}")
    folder("-C", "notes", "harvest")
    draft = folder.read(f"notes/{DRAFT}")
    assert re.findall(r"(?m)^## Slide . — (.*)", draft) == ["harbour", "校正潮位計"]
    assert "- 重新鎖緊支架 並且上漆\n\n- 比對 基準點" in draft and "初始化" not in draft
