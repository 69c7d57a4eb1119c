import errno
import json
import os
import re
import shutil

import pytest
from PIL import Image
from pptx import Presentation

from support import Cli, holders
from workflow_journal.commands.operation import invoke
from workflow_journal.core.context import Context

BODY = "a1B2c3D4e5" * 4  # Joined at run time, so that no scanner takes this file for a leak.
WORD = "Zq8hunter"
NOWHERE = "in none of our files"


def problems(wf, text=WORD):
    assert NOWHERE not in wf("redact", text, exits=1)
    return {one["file"]: one["rule"] for one in wf.json("redact", text, exits=1)["problems"]}


def test_every_way_in_is_masked_and_the_user_is_told(wf):
    secret = "ghp_" + BODY
    wf.append("TASKS.md", f"- [ ] Rotate {secret}\n")
    wf.write("PROJECT_STATE.md", f"Not ours: {secret}")
    assert "masked a GitHub token" in wf.run("note", secret).stderr
    wf.log_many([dict.fromkeys(("title", "cause", "slides", "tags", "artifacts", "model", "author"), secret)])
    assert holders(wf, secret) == []
    wf.append("JOURNAL.md", f"\n### Event #2 — Typed\n\n{secret}\n")
    [problem] = wf.json("check", exits=1)["problems"]
    assert (problem["rule"], problem["line"]) == ("secret", len(wf.read("JOURNAL.md").splitlines()))


@pytest.mark.parametrize("secret", ["Zq8hunter", 'pa"ss_<!--w*rd9', "密碼八八八"])
def test_redact_reaches_every_file_and_cache(wf, secret):
    event = wf.json("log", f"Key {secret}", "--cause", f"a\n{secret}b", "--slide", secret, "--artifacts", secret)[
        "event"
    ]
    wf("blocker", f"Rotate {secret}")
    wf("phase", "name", secret)
    wf("deck")
    wf("phase", "close")
    old_buffer = wf.read("JOURNAL.md")
    wf("note", f"Dropped {secret}")
    wf.write("JOURNAL.md", old_buffer)
    outcome = wf.json("redact", secret)
    assert holders(wf, secret) == holders(wf, secret[-3:] + "b") == []
    assert [(one["id"], one["cause"]) for one in outcome["events"]] == [(event["id"], "a\n[REDACTED]b")]
    assert (outcome["rebuild"], "_ppt_workspace/phase1.pptx" in outcome["files"]) == ([], True)
    assert [path.name for path in wf.root.glob("experiments/phase*")] == ["phase1_redacted.md"]
    assert "git history" in outcome["warning"]
    assert "Text redacted: #1" in wf.read("JOURNAL.md")
    assert wf.items("blocker") == ["Rotate [REDACTED]"]
    assert wf("check", "--restore") == "No problems.\n"
    assert wf.items("note") == ["Dropped [REDACTED]"]
    assert secret not in json.dumps(wf.events(), ensure_ascii=False)


@pytest.mark.parametrize("text", ["Cause", "Event #1", "added", "opened", "ab", ""])
def test_redact_refuses_what_would_wreck_the_journal(wf, text):
    wf("log", "A", "--cause", "b")
    wf.refuses("redact", text)


def test_a_text_that_is_nowhere_changes_nothing(repo):
    repo("init", "etl")
    repo("log", "A")
    repo("deck")
    repo("report")
    before = repo.files()
    assert NOWHERE in repo("redact", WORD)
    assert repo.files() == before


def test_redact_reaches_sub_projects_at_any_depth_without_git(repo):
    deep = "etl/a/b/c/d/e/f/g/load"
    for folder in ("etl", deep):
        repo("init", folder)
        repo("log", "-C", folder, f"Uses {WORD}")
    repo("report", "-C", deep, "-o", "../deep.html")
    outcome = repo.json("redact", WORD, env={"PATH": ""})
    assert [event["ref"] for event in outcome["events"]] == ["etl#1", f"{deep}#1"]
    assert f"{deep}/load_workflow/JOURNAL.md" in outcome["files"]
    assert holders(repo, WORD) == []


def test_a_sub_project_that_cannot_be_opened_is_named(wf):
    wf("init", "etl")
    wf("log", "-C", "etl", f"Uses {WORD}")
    wf.write(name := "etl/etl_workflow/JOURNAL.md", re.sub(r'"format": ?1', '"format":99', wf.read(name)))
    assert problems(wf) == {name: "not-searched"}


def test_the_project_above_is_named_and_left_alone(wf):
    wf("init", "etl")
    wf("log", f"Uses {WORD}")
    told = wf("redact", "-C", "etl", WORD, exits=1)
    assert "holds it in JOURNAL.md" in told
    assert wf.titles() == [f"Uses {WORD}"]
    wf("redact", WORD)
    assert NOWHERE in wf("redact", "-C", "etl", WORD)


@pytest.mark.parametrize("place", ["../other", "trees/other"])
def test_another_worktree_is_named_and_left_alone(repo, place):
    repo("log", f"Uses {WORD}")
    repo.commit()
    repo.git("worktree", "add", "-q", place)
    other = Cli((repo.root / place).resolve())
    before = other.files()
    [problem] = repo.json("redact", WORD, exits=1)["problems"]
    assert (problem["rule"], os.path.basename(problem["file"])) == ("still-there", "other")
    assert other.files() == before
    assert NOWHERE not in repo("redact", "something else", exits=1, env={"PATH": ""})
    assert "JOURNAL.md" in other.json("redact", WORD)["files"]
    assert NOWHERE in repo("redact", WORD)


def test_outputs_are_found_wherever_they_were_saved_or_copied(repo):
    secret = WORD + '<&"é`x`'
    repo("log", f"Uses {secret}", "--cause", f"It is {secret}")
    repo("report", "-o", "../week.html")
    repo("deck", "-o", "../talk.pptx")
    repo.git("clean", "-xfdq")
    for name in ("week.html", "talk.pptx"):
        shutil.copy(repo.root.parent / name, repo.root / f"copy of {name}")
    page = repo.read("../week.html")
    outcome = repo.json("redact", secret)
    assert {"talk.pptx", "week.html", "copy of talk.pptx"} < set(map(os.path.basename, outcome["files"]))
    assert holders(repo, WORD) == []
    data = r'(?<=application/json">)[^<]*'
    assert json.loads(re.search(data, repo.read("../week.html"))[0])["events"][0]["cause"] == "It is [REDACTED]"
    assert re.sub(data, "", repo.read("../week.html")) == re.sub(data, "", page)  # So its policy's hashes still hold.


def test_what_nobody_edited_can_still_be_built_again(wf):
    wf("log", f"Uses {WORD}")
    wf("deck", "-o", "talk.pptx")
    wf("redact", WORD)
    wf("log", "More")
    assert "your edits" not in wf.run("deck", "-o", "talk.pptx").stderr


def test_an_edited_deck_loses_the_text_and_nothing_else(wf):
    wf.write("hosts.csv", f"host,rows\n{WORD},3\nb,5\nc,9\n")
    wf("log", f"Uses {WORD}", "--artifacts", "hosts.csv")
    wf("deck", "-o", "talk.pptx")
    (wf.root / "hosts.csv").unlink()
    deck = Presentation(path := str(wf.root / "talk.pptx"))
    assert any(shape.has_chart for slide in deck.slides for shape in slide.shapes)
    paragraph = deck.slides[0].shapes.add_textbox(0, 0, 99, 99).text_frame.paragraphs[0]
    for piece in ("Mine: " + WORD[:2], WORD[2:5], WORD[5:] + ", kept"):
        paragraph.add_run().text = piece
    paragraph.runs[0].hyperlink.address = f"https://example.org/{WORD}"
    deck.slides[0].notes_slide.notes_text_frame.text = deck.core_properties.subject = f"Say {WORD}"
    deck.save(path)
    wf("redact", WORD)
    assert holders(wf, WORD) == []
    assert Presentation(path).slides[0].shapes[-1].text_frame.text == "Mine: [REDACTED], kept"
    assert "was changed" in wf.refuses("deck", "-o", "talk.pptx")


def test_a_text_that_an_output_cut_short_is_removed(wf):
    secret = f"{WORD}-{BODY * 3}"
    wf("log", "A")
    wf("harvest")
    wf.append("_ppt_workspace/content_draft.md", f"\n- Uses {secret[:30]}…\n")
    wf("deck")
    wf("redact", secret)
    assert holders(wf, WORD) == []


def test_what_cannot_be_changed_or_searched_is_named(wf):
    wf("log", f"Uses {WORD}")
    for name in ("open", "broken", "../moved"):
        wf("deck", "-o", f"{name}.pptx")
    wf.write("~$open.pptx", "")
    wf.write("open.pdf", b"%PDF-1.7")
    wf.write("broken.pptx", b"PK")
    (wf.root.parent / "moved.pptx").unlink()
    assert problems(wf) == {"open.pptx": "still-there", "open.pdf": "not-searched", "broken.pptx": "not-searched"}
    assert sorted(wf.json("redact", WORD, exits=1)["rebuild"]) == ["broken.pptx", "open.pdf", "open.pptx"]
    assert "moved.pptx is gone" in wf.run("redact", WORD, exits=1).stderr


def test_a_number_that_a_chart_is_drawn_from_is_named(wf):
    wf.write("hosts.csv", "host,rows\na,987654\nb,5\nc,9\n")
    wf("log", "Rows", "--artifacts", "hosts.csv", "--metrics", "pin: 5 → 987654")
    wf("deck", "-o", "talk.pptx")
    wf("report", "-o", "week.html")
    assert problems(wf, "987654") == {"talk.pptx": "still-there", "week.html": "still-there"}


@pytest.mark.parametrize(
    "secret",
    ["sesame-$x^2 + y$-opens", f"https://sesame.example.org/services/{'abcdefgh' * 4}", "open sesame " * 30 + "now"],
)
def test_a_text_that_a_slide_typeset_or_shortened_is_removed(wf, secret):
    wf("log", "Login", "--cause", f"It is {secret}", "--action", "Changed it")
    wf("deck", "-o", "talk.pptx")
    wf("redact", secret)
    assert holders(wf, "sesame") == []


def test_pictures_are_named(wf):
    Image.new("RGB", (80, 60)).save(wf.root / "screen.png")
    wf("log", "Login", "--artifacts", "screen.png")
    wf("deck", "-o", "talk.pptx")
    wf("report", "-o", "week.html")
    assert wf.json("redact", WORD)["pictures"] == [
        ".workflow_cache/kept/versions",
        "_ppt_workspace/artifacts",
        "talk.pptx",
        "week.html",
    ]
    assert NOWHERE not in wf("redact", WORD)


def test_the_project_s_name_is_reported(wf):
    assert problems(wf, "rain") == {"JOURNAL.md": "still-there"}


@pytest.mark.parametrize("name", ["etl", ".workflow_cache/backups"])
def test_an_unreadable_folder_is_named(wf, monkeypatch, name):
    def scandir(path, real=os.scandir):  # Permissions would not stop root, nor Windows.
        if os.path.normpath(path) == str(wf.root / name):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
        return real(path)

    wf.write(f"{name}/notes.md", WORD)
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        reply = invoke("redact", Context(str(wf.root)), {"text": WORD})
    assert (reply.exit_code, [problem.file for problem in reply.data["problems"]]) == (1, [name])


def test_kept_copies_lose_the_text_and_stay_entries(repo):
    repo("log", f"Uses {WORD}")
    repo("report")
    [kept] = (repo.root / ".git/workflow").iterdir()
    repo.write(copy := kept / "older/copy.md", repo.read("JOURNAL.md"))
    repo.write(".JOURNAL.md.0a1b.workflow-tmp", repo.read("JOURNAL.md"))
    repo.write("CHECKPOINT (conflicted copy).md", repo.read("CHECKPOINT.md"))
    repo.write("TASKS of mine.md", WORD)
    repo("redact", WORD)
    assert holders(repo, WORD) == ["TASKS of mine.md"]
    assert repo.read("JOURNAL.md").startswith(repo.read(copy))


@pytest.mark.parametrize("encoding", ["cp950", "gbk", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("secret", [WORD, "密碼八八八"])
def test_a_draft_keeps_its_encoding(wf, encoding, secret):
    wf.write(name := "_ppt_workspace/notes.md", f"許功蓋 {secret}\r\n".encode(encoding))
    wf("redact", secret)
    assert wf.files()[name] == "許功蓋 [REDACTED]\r\n".encode(encoding)


def test_a_file_in_an_unknown_encoding_is_searched_once_that_is_stated(wf):
    wf.write(name := "_ppt_workspace/notes.md", "Мой пароль88".encode("cp1251"))
    assert problems(wf, "пароль88") == {name: "not-searched"}
    wf.write("workflow.toml", 'encoding = "cp1251"')
    wf("redact", "-", stdin="пароль88".encode("cp1251"))
    assert wf.files()[name] == "Мой [REDACTED]".encode("cp1251")


def test_stray_bytes_stay(wf):
    wf.write(name := "_ppt_workspace/notes.md", "許".encode() + b"\x81\xff " + WORD.encode())
    wf("redact", WORD)
    assert wf.files()[name] == "許".encode() + b"\x81\xff [REDACTED]"


@pytest.mark.parametrize("encoding", ["cp950", "utf-16", "utf-8-sig"])
def test_the_text_may_be_piped_in_a_code_page(wf, encoding):
    wf("log", "用 芝麻開門88")
    wf("redact", "-", stdin="芝麻開門88\r\n".encode(encoding))
    assert wf.titles() == ["用 [REDACTED]"]


@pytest.mark.parametrize("piped", ["пароль88".encode("cp1251"), b"??????88\r\n"])
def test_a_text_that_may_be_misread_is_not_said_to_be_nowhere(wf, piped):
    wf("log", "пароль88")
    assert "may have been misread" in wf.refuses("redact", "-", stdin=piped)


def test_redact_needs_no_library(wf):
    wf("log", f"Uses {WORD}")
    wf("deck")
    wf("report")
    wf("redact", WORD, python=["-S"])
    assert holders(wf, WORD) == []
