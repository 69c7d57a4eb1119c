"""What a person did to a draft lasts, while the rest of it follows the journal."""

import hashlib
import random
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import mdformat
import pytest

from deck_support import DRAFT, Deck, save_picture, words
from support import holders
from workflow_journal.core.text import language
from workflow_journal.features.deck.draft import files
from workflow_journal.features.deck.draft.merge import Fates, merge, recorded
from workflow_journal.features.deck.draft.reader import read_draft
from workflow_journal.features.deck.draft.writer import write_draft
from workflow_journal.features.deck.slides import Paragraph, Slide, phrase
from workflow_journal.frontends.cli import main

OFFER = "_ppt_workspace/content_draft.phase1.new.md"
NO_EVENTS = Fates(set(), {})
UNSETTLED = r"<!-- unsettled: .*\n"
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


def finding(name, **more):
    steps = {field: f"The {field} of {name}" for field in ("cause", "action", "verify")}
    return {"title": f"Run {name}", "slides": [f"Claim {name}"], **steps, **more}


def cut_up(draft):
    """The head, then each slide."""
    return re.split(r"(?m)^(?=## )", draft)


def slide_of(draft, title):
    [slide] = (one for one in cut_up(draft) if re.match(rf"## (Slide \d+ — )?{title}\s", one))
    return slide


def claims(draft):
    """The titles in order, without the overviews'."""
    return re.findall(r"(?m)^## (?:Slide \d+ — )?((?:Claim|My) .*?)\s*$", draft)


def reword(wf, name):
    wf.write(DRAFT, re.sub(rf"(?m)^(## .*)Claim {name}", rf"\1My {name}", wf.read(DRAFT)))


@pytest.fixture
def drafted(wf):
    """Events 1 to 3 have the slides Claim A, B and C. The first rests on a file."""
    wf.write("fit.py", "one")
    wf.log_many([finding("A", artifacts=["fit.py"]), finding("B"), finding("C")])
    wf("harvest")
    return wf


def test_an_unedited_draft_is_refreshed_and_a_remark_beside_it_is_kept(drafted):
    drafted.append("_ppt_workspace/findings.md", "My remark\n")
    drafted.log_many([finding("D")])
    assert "refreshed" in drafted.run("harvest").stderr
    assert claims(drafted.read(DRAFT)) == ["Claim A", "Claim B", "Claim C", "Claim D"]
    assert "My remark" in drafted.read("_ppt_workspace/findings.edited.md")


def test_edits_last_in_another_clone_while_new_slides_join(repo):
    repo.log_many(map(finding, "ABCD"))
    repo("harvest")
    reword(repo, "A")
    draft = repo.read(DRAFT)
    a, b, c = (slide_of(draft, title) for title in ("My A", "Claim B", "Claim C"))
    repo.write(DRAFT, draft.replace(a + b + c, c + "## My aside\n\n" + a) + "\n## Slide 99 — My thanks\n")
    repo.commit()
    other = repo.clone("other")
    for name in "EF":
        other.log_many([finding(name)])
        notices = other.run("harvest", python=["-S"]).stderr
        assert "keeps your edits" in notices and "next:" not in notices
    draft = other.read(DRAFT)
    assert claims(draft) == ["Claim C", "My aside", "My A", "Claim D", "Claim E", "Claim F", "My thanks"]
    assert f"## Slide {len(cut_up(draft)) - 1} — My thanks" in draft and not (other.root / OFFER).exists()
    deck = Deck(other)
    assert deck.titles[-1] == "My thanks" and "<!--" not in deck.text and "keeps your edits" not in deck.notices
    assert other.read(DRAFT) == draft


def test_a_warning_reaches_a_slide_whose_title_was_reworded(drafted):
    reword(drafted, "A")
    drafted.write("fit.py", "two")
    deck = Deck(drafted)
    assert "▲" in words(deck.slide("My A")) and "unsettled" not in deck.notices


@pytest.mark.parametrize("winner", ["mine", "the journal's"])
def test_a_slide_that_both_sides_changed_is_named_until_it_is_settled(drafted, winner):
    drafted.edit(DRAFT, "The cause of B", "My cause")
    drafted.edit("JOURNAL.md", "The cause of B", "A truer cause")
    for command in ("harvest", "deck"):
        notices = drafted.run(command).stderr
        assert "`Claim B`, has your edits, and the journal has changed it too" in notices
        assert str(drafted.root) not in notices
    mine, theirs = slide_of(drafted.read(DRAFT), "Claim B"), slide_of(drafted.read(OFFER), "Claim B")
    assert "My cause" in mine and "A truer cause" in theirs
    assert f"slide {theirs.split()[2]} of content_draft.phase1.new.md" in notices
    drafted.edit(DRAFT, mine, re.sub(UNSETTLED, "", mine) if winner == "mine" else theirs)
    drafted.log_many([finding("D")])
    deck = Deck(drafted)
    assert "unsettled" not in deck.notices and not (drafted.root / OFFER).exists()
    assert ("My cause" if winner == "mine" else "A truer cause") in words(deck.slide("Claim B"))


def test_a_withdrawn_slide_goes_unless_it_was_edited(drafted):
    reword(drafted, "A")
    drafted("retract", "1")
    drafted.log_many([finding("D", supersedes="2")])
    for _ in range(2):
        assert "`My A`, has your edits, but its event was retracted" in drafted.run("harvest").stderr
    assert "▲ Not up to date with the journal" in words(Deck(drafted).slide("My A"))
    drafted.write(DRAFT, re.sub(UNSETTLED, "", drafted.read(DRAFT)))
    assert "Not up to date" not in Deck(drafted).text
    assert "retracted" not in drafted.run("harvest").stderr
    assert sorted(claims(drafted.read(DRAFT))) == ["Claim C", "Claim D", "My A"]


def test_a_short_talk_withdraws_nothing_and_brings_back_no_deleted_slide(drafted):
    drafted.log_many(map(finding, "DEFGH"))
    reword(drafted, "A")
    drafted.edit(DRAFT, slide_of(drafted.read(DRAFT), "Claim B"), "")
    notices = drafted.run("harvest", "--max-slides", "3").stderr
    assert "before your edits: " in notices and not re.search("retracted|unsettled", notices)
    assert "My A" in claims(drafted.read(DRAFT)) and "Claim C" not in claims(drafted.read(DRAFT))
    drafted("harvest", "--max-slides", "30")
    assert claims(drafted.read(DRAFT)) == ["My A", *(f"Claim {name}" for name in "CDEFGH")]


SAVED = {
    "CRLF and a BOM": lambda draft: draft.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda draft: draft.replace("\n", "\r\n").encode("utf-16"),
    "trailing spaces": lambda draft: draft.replace("\n", " \n"),
    "rewrapped": lambda draft: mdformat.text(draft, options={"wrap": 12}),
    "no stamp": lambda draft: draft.split("\n", 1)[1],
    "no record": lambda draft: re.sub(r"<!-- harvested.*\n", "", draft),
    "no keys": lambda draft: re.sub(r"<!-- slide.*\n", "", draft),
    "no comments": lambda draft: re.sub(r"<!--.*\n", "", draft),
}


@pytest.mark.parametrize("how", SAVED)
def test_how_a_draft_was_saved_is_no_edit(drafted, how):
    reword(drafted, "A")
    drafted.write(DRAFT, SAVED[how](drafted.read(DRAFT).replace("My A", "My 潮位")))
    drafted.edit("JOURNAL.md", "The cause of B", "A truer cause")
    drafted.log_many([finding("D")])
    assert not re.search("`(Claim|My) ", drafted.run("harvest").stderr)
    draft = drafted.read(DRAFT)
    assert claims(draft) == ["My 潮位", "Claim B", "Claim C", "Claim D"] and "The cause of B" not in draft
    assert draft.count("\r\n") == (draft.count("\n") if how in ("CRLF and a BOM", "UTF-16") else 0)


def test_new_slides_join_a_big5_draft_that_was_written_from_scratch(drafted):
    mine = "## 我們的潮位觀測結果\n\n- 校正之後，每一個測站的誤差都小於兩公分\n\n```\n## Slide 7 - code\n```\n"
    drafted.write(DRAFT, mine.encode("cp950"))
    drafted.log_many([finding("D")])
    drafted("retract", "2")
    assert "event #2 was retracted" in drafted.run("harvest").stderr
    draft = drafted.read(DRAFT)
    assert draft.startswith("\ufeff") and mine in draft and claims(draft) == ["Claim D"]


def as_released(draft):
    """Version 1.0 wrote a stamp, and no keys or record."""
    text = re.sub(r"<!-- (workflow draft|harvested|slide):.*\n", "", draft)
    return f"<!-- workflow draft: phase=1, harvest {hashlib.sha256(text.strip().encode()).hexdigest()[:16]} -->\n{text}"


def test_a_draft_of_the_first_release_is_refreshed_or_else_left_until_it_has_a_record(drafted):
    old = as_released(drafted.read(DRAFT))
    drafted.write(DRAFT, old)
    assert "refreshed" in drafted.run("harvest").stderr
    drafted.write(DRAFT, edited := old.replace("The cause of A", "My cause"))
    assert "its first two lines" in Deck(drafted).notices and drafted.read(DRAFT) == edited
    drafted.write(DRAFT, "".join(drafted.read(OFFER).splitlines(keepends=True)[:2]) + edited)
    drafted.log_many([finding("D")])
    assert "next:" not in drafted.run("harvest").stderr
    assert claims(drafted.read(DRAFT)) == [f"Claim {name}" for name in "ABCD"] and "My cause" in drafted.read(DRAFT)


def test_a_draft_in_a_git_conflict_is_left_alone(drafted):
    drafted.append(DRAFT, "<<<<<<< HEAD\nMine\n=======\nYours\n>>>>>>> other\n")
    before = drafted.read(DRAFT)
    drafted.log_many([finding("D")])
    assert "conflict marks" in drafted.run("harvest").stderr and drafted.read(DRAFT) == before


def test_a_draft_that_is_saved_during_a_harvest_is_not_overwritten(drafted, monkeypatch, capfd):
    def merge_while_saving(*sides):
        reword(drafted, "B")
        return merge(*sides)

    reword(drafted, "A")
    drafted.log_many([finding("D")])
    monkeypatch.setattr(files, "merge", merge_while_saving)
    monkeypatch.chdir(drafted.root)
    assert main(["harvest"]) != 0 and "it was changed during the harvest" in capfd.readouterr().err
    drafted("harvest")
    assert claims(drafted.read(DRAFT)) == ["My A", "My B", "Claim C", "Claim D"]


def test_redacting_is_no_edit(drafted):
    drafted.log_many([finding("D", cause="The key hunter2zebra leaked")])
    drafted("harvest")
    reword(drafted, "A")
    drafted.write(DRAFT, drafted.read(DRAFT).replace("\n", "\r\n"))
    drafted("redact", "hunter2zebra")
    assert holders(drafted, "hunter2zebra") == []
    drafted("retract", "4")
    assert "unsettled" not in drafted.run("harvest").stderr
    assert claims(drafted.read(DRAFT)) == ["My A", "Claim B", "Claim C"]


def test_a_kept_slide_keeps_its_picture(drafted):
    save_picture(drafted.root / "tide.png")
    drafted.log_many([finding("D", artifacts=["tide.png"])])
    drafted("harvest")
    reword(drafted, "D")
    drafted("retract", "4")
    assert len(Deck(drafted).pictures) == 1


def test_each_phase_keeps_its_own_draft_even_one_rewritten_from_scratch(wf):
    wf.log_many([{"title": "Gauge checked"}])
    wf("harvest")
    mine = "## Slide 1 - 我們的潮位觀測結果\n\n- 校正之後，每一個測站的誤差都小於兩公分\n".encode("cp950")
    wf.write(DRAFT, mine)
    wf("phase", "close")
    wf.log_many([{"title": "Model fitted"}])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda phase: wf("harvest", "--phase", phase), "1212"))
    assert "潮位" not in Deck(wf).text
    assert Deck(wf, "--phase", "1").titles == ["我們的潮位觀測結果"]
    assert (wf.root / DRAFT).read_bytes() == mine


def test_an_old_template_is_set_aside_unless_someone_wrote_in_it(wf):
    wf.log_many([{"title": "Gauge checked"}])
    wf.write(DRAFT, OLD_TEMPLATE)
    assert "Gauge checked" in Deck(wf).text
    assert wf.read("_ppt_workspace/content_draft.template.md") == OLD_TEMPLATE
    wf.write(DRAFT, OLD_TEMPLATE.replace("*（填入方法）*", "調和分析"))
    shown = Deck(wf).text
    assert "調和分析" in shown and not re.search("請填|結論", shown)


def harvest_of(*slides):
    return write_draft([Slide("cover", phrase("Cover"), key="cover"), *slides], language("en"))


def told(key, title="", body="", notes="", kicker="Finding"):
    paragraph = Paragraph(phrase(body or f"body-{key}"))
    said = (phrase(notes or f"notes-{key}"),)
    return Slide("text", phrase(title or f"Claim {key}"), (paragraph,), kicker=phrase(kicker), notes=said, key=key)


def test_slides_with_equal_keys_are_told_apart():
    draft = recorded(harvest_of(told("a", "Claim one"), told("a", "Claim two"))).replace("Claim one", "My one")
    merged = merge(draft, harvest_of(told("a", "Claim one"), told("a", "Claim three")), NO_EVENTS)
    assert claims(merged.markdown) == ["My one", "Claim three"] and not merged.unsettled


def test_the_journals_new_order_is_followed_and_the_rest_of_a_split_slide_goes_along():
    a, b, c = map(told, "abc")
    draft = recorded(harvest_of(a, b)).replace("body-a", "## My a\n\nbody-a")
    draft = draft.replace("body-b", "## My b\n\nbody-b\n\n###### Event 2")
    assert claims(merge(draft, harvest_of(b, c, a), NO_EVENTS).markdown) == [
        "Claim b",
        "My b",
        "Claim c",
        "Claim a",
        "My a",
    ]


def test_a_disputed_body_keeps_its_title_but_gains_a_warning():
    draft = recorded(harvest_of(told("a", "Claim 1", "It is 1"))).replace("It is 1", "About 1")
    merged = merge(draft, harvest_of(told("a", "Claim 2", "It is 2", kicker="▲")), NO_EVENTS)
    assert claims(merged.markdown) == ["Claim 1"] and "##### ▲" in merged.markdown
    undone = merge(
        merged.markdown.replace("About 1", "It is 1"), harvest_of(told("a", "Claim 2", "It is 2")), NO_EVENTS
    )
    assert len(merged.unsettled) == 1 and not undone.unsettled and "It is 2" in undone.markdown


def test_a_dispute_outlasts_a_short_talk():
    draft, changed = recorded(harvest_of(told("a"))).replace("body-a", "Mine"), harvest_of(told("a", body="Theirs"))
    for harvested in (changed, harvest_of(), changed):
        draft, unsettled, *_ = merge(draft, harvested, Fates({"a"}, {}))
        assert [slide.title for slide in unsettled] == ["Claim a"]


def test_a_moved_slide_keeps_its_place_in_a_short_talk():
    head, cover, a, b, c = cut_up(recorded(harvest_of(*map(told, "abc"))) + "\n")
    merged = merge(head + cover + c + a + b, harvest_of(told("a")), Fates(set("abc"), {}))
    assert claims(merged.markdown) == ["Claim c", "Claim a"]


def edit_at_random(slides, chance, word):
    place = chance.randrange(len(slides))
    slide = slides[place]
    rewritten = [
        slide.replace("\n", f" {word}\n", 1),
        slide + f"{word}\n\n",
        slide + f"> {word}\n\n",
        slide + f"```\n ## Slide 1 — {word}\n```\n\n",
        slide + f"## {word}\n\n",
        slide + slide + f"{word}\n\n",
        re.sub(r"(?m)^(?=body-)|\Z", f"## {word}\n\n", slide, count=1),
    ]
    others = [re.sub(UNSETTLED, "", slide), re.sub(r"<!-- slide.*\n", "", slide), slide.replace("\n\n", " \n\n\n")]
    action = chance.choice(["write", "write", "write", "tidy", "move", "delete"])
    if action == "move":
        slides.insert(chance.randrange(len(slides)), slides.pop(place))
    elif action == "delete" and len(slides) > 1:
        del slides[place]
    else:
        slides[place] = chance.choice(rewritten if action == "write" else others)


def change_at_random(journal, chance, number):
    """Slides by their keys. One changes in some part, one joins, and one may be withdrawn."""
    key, part = chance.choice(list(journal)), chance.choice(["title", "kicker", "body", "notes"])
    changed = told(key, **{part: f"{part}-{key} version {number}"})
    journal[key] = journal[key]._replace(**{part: getattr(changed, part)})
    journal[f"e{number}"] = told(f"e{number}")
    if chance.random() < 0.4:
        del journal[chance.choice(list(journal))]


def keys_in(draft):
    return re.findall(r"<!-- slide: (\S+)", draft)


def bare_slides(draft):
    return [" ".join(re.sub(r"Slide \d+", "", slide).split()) for slide in cut_up(draft)[1:]]


@pytest.mark.parametrize("seed", range(40))
def test_any_edits_last_through_any_changes_of_the_journal(seed):
    chance, numbers = random.Random(seed), count()
    journal = {key: told(key) for key in ("first", "second", "third")}
    harvested = harvest_of(*journal.values())
    draft, logged, deleted = recorded(harvested), set(journal), set()
    for _ in range(12):
        head, *slides = cut_up(draft + "\n")
        for _ in range(chance.randrange(4)):
            edit_at_random(slides, chance, f"mine{next(numbers)}")
        edited, untouched = head + "".join(slides), set(bare_slides(harvested))
        deleted |= {key for key in keys_in(draft) if not re.search(rf"\b{key}\b", "".join(slides), re.IGNORECASE)}
        change_at_random(journal, chance, newest := next(numbers))
        logged |= journal.keys()
        fates = Fates(set(journal), {key: key for key in logged - journal.keys()})
        harvested = harvest_of(*(slide for slide in journal.values() if chance.random() < 0.9))
        merged = merge(edited, harvested, fates)
        draft = merged.markdown

        assert re.findall(r"mine\d+", draft) == re.findall(r"mine\d+", edited)
        assert merge(draft, harvested, fates)[:2] == merged[:2]
        assert not deleted & set(keys_in(draft))
        assert keys_in(draft).count(f"e{newest}") == keys_in(harvested).count(f"e{newest}")
        left_behind = untouched & set(bare_slides(draft)) - set(bare_slides(harvested))
        assert set(keys_in("".join(left_behind))) <= journal.keys() - keys_in(harvested)  # Moved, then short of room.
        assert len(read_draft(draft, "", pytest.fail)) == len(cut_up(edited)) - 1 + merged.added - merged.removed
        for number, slide in enumerate(cut_up(draft)[1:], 1):
            assert not slide.startswith("## Slide") or slide.startswith(f"## Slide {number} ")
