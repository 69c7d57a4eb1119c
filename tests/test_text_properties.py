"""Whatever goes into the journal comes back, and whatever a file holds, the parser keeps it."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from workflow_journal.core.text import codes, language
from workflow_journal.journal.entry import Entry
from workflow_journal.journal.event import PROSE_FIELDS
from workflow_journal.journal.kinds import EVENT, MARKS
from workflow_journal.journal.lines import _heading_as_typed, read_heading
from workflow_journal.journal.markup import join, write_entry
from workflow_journal.journal.merge import merge, see_through_conflicts
from workflow_journal.journal.parser import parse

TIME = "2027-01-02T09:45:12+08:00"
STAMP = f"<!-- wf abcdefghjk 9 {TIME} p1 n7 00000000 -->"
LOOKALIKES = [
    *("\n", "\n\n", "    ", "- ", "**", "`", "```", "~~~", "---", "<!--", "-->", "&#10;", "&", "\x18", "\ufeff", ": "),
    *("<<<<<<< HEAD", "=======", ">>>>>>> x", "**Cause**: ", "**原因**：", "Tags: ", "# ", "(", "：", "—", STAMP),
    *("### [2027-01-02 09:45] Event #7 — ", "[2027-01-02 09:50] Task T7 done: ", "- [2027-01-02 09:50] Note: "),
    '<!-- workflow-journal {"format": 1} -->',
]
noise = st.lists(st.sampled_from(LOOKALIKES) | st.text(max_size=5), max_size=12).map("".join)
texts = noise.map(lambda text: text.replace("\r", "\n").strip()).filter(bool)
event_fields = st.fixed_dictionaries(
    {"title": texts},
    optional={
        **dict.fromkeys((*PROSE_FIELDS, "model"), texts),
        **dict.fromkeys(("slides", "artifacts"), st.lists(texts, min_size=1, max_size=3)),
    },
)
says = st.sampled_from(list(map(language, codes())))


def entry(number, kind=EVENT, author=None, **fields):
    return Entry(f"id{number:08d}", kind, number if kind == EVENT else 0, number, TIME, 1, author, fields, {})


def entries_in(text):
    return [block.entry for block in parse(text) if block.entry]


@given(st.lists(event_fields, min_size=1, max_size=3), texts, says, st.sampled_from(["\n", "\r\n"]))
@example([{"title": "A", "action": "```", "verify": "a\n```", "metrics": "b\nTags: c"}], "B", language("en"), "\n")
def test_any_event_comes_back(events, author, say, line_end):
    text = join([write_entry(entry(n, author=author, **fields), say) for n, fields in enumerate(events, 1)])
    text = see_through_conflicts(text.replace("\n", line_end))
    assert [(e.fields, e.author, e.origin) for e in entries_in(text)] == [(f, author, "written") for f in events]


@given(st.sampled_from(list(MARKS)), texts, texts, says)
def test_any_mark_comes_back(kind, text, detail, say):
    ref = "7" if "{ref}" in MARKS[kind].head else ""
    mark = entry(1, kind, ref=ref, text=text, detail=detail)._replace(number=int(ref or 0))
    [read] = entries_in(write_entry(mark, say))
    assert (read.kind, read.fields, read.origin) == (kind, {"ref": ref, "text": text}, "written")


@given(noise, noise, event_fields, says)
@example("<!--", "", {"title": "a --> b", "cause": "c\n-->"}, language("en"))
def test_no_text_around_an_entry_hides_it_and_none_is_dropped(before, after, fields, say):
    written = write_entry(entry(1, **fields), say)
    text = join([before.replace("\x18", ""), written, after])
    assert "".join(block.text for block in parse(text)) == text
    assert [e.fields for e in entries_in(text) if e.id == "id00000001"] == [fields]


@given(st.lists(event_fields, max_size=6), st.data(), says)
def test_a_merge_holds_what_neither_side_removed_and_all_that_either_added(events, data, say):
    written = {n: write_entry(entry(n, **fields), say) for n, fields in enumerate(events, 1)}
    base, ours, theirs = ({n for n in written if data.draw(st.booleans())} for _ in range(3))
    merged = merge(*(join(["# Title\n", *(written[n] for n in sorted(side))]) for side in (base, ours, theirs)))
    expected = (ours & theirs) | ((ours | theirs) - base)
    assert sorted((e.number, e.fields) for e in entries_in(merged)) == [(n, events[n - 1]) for n in sorted(expected)]
    assert merged.count("# Title\n") == 1


@pytest.mark.parametrize(
    ("typed", "time"),
    [
        ("2026.5.4 9:05", "2026-05-04T09:05"),
        ("2026年5月4日 下午3:05", "2026-05-04T15:05"),
        ("2026-05-04T09:05:33", "2026-05-04T09:05"),
        ("5/24/2026 12:05 AM", "2026-05-24T00:05"),
        ("24.05.2026", "2026-05-24"),
        ("04/05/2026", None),
        ("2026-13-45 10:00", None),
    ],
)
def test_a_typed_time_is_read_only_where_it_is_unambiguous(typed, time):
    [event] = entries_in(f"### [{typed}] EVENT #3: Title\n")
    assert (event.time, event.fields) == (time, {"title": "Title"})


@pytest.mark.parametrize("unit", ["#", " ", "```a\n", "<!--\n", "<<<<<<< a\n", "- [1:1] Note: ", "**a**:", "\x18\n"])
def test_hostile_text_is_read_whole(unit):
    text = "### Event #1 — Title\n" + unit * 20_000
    assert "".join(block.text for block in parse(see_through_conflicts(text))) == text


def test_an_event_that_is_commented_out_does_not_count():
    text = "<!-- later\n### Event #1 — Not yet\n-->\n### Event #2 — Now\n"
    assert [event.number for event in entries_in(text)] == [2]


@given(
    st.text("0123456789-: ]T", min_size=16, max_size=16),
    st.sampled_from(["Event", "事件", "event", "Evnt"]),
    st.text("0123456789 ", max_size=11),
    st.text("ab-—:.| #１", max_size=6),
)
@example("2027-01-02 09:45", "Event", "12", "- a")
def test_the_shortcut_for_our_own_headings_agrees_with_the_pattern(time, word, number, title):
    text = f"### [{time}] {word} #{number} — {title}"
    assert read_heading(text) == _heading_as_typed(text)
