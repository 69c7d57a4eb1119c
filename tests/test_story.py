"""The story of a deck: one slide for each event, problems with their fixes, and nothing that no longer stands."""

import re

import pytest

from deck_support import DRAFT, Deck, save_picture, words

STEPS = {"phenomenon": "Readings wander", "cause": "Loose mount", "action": "Bolt it down", "verify": "It holds"}


def test_a_phase_is_told_in_the_order_of_the_work(wf):
    wf("goal", "Forecast the tide")
    wf("criterion", "Error under a hand's width")
    wf("blocker", "No March data")
    wf("task", "add", "Mend the gauge")
    wf.log_many(
        [
            {"title": "Gauge drifts", "verdict": "FAIL", "task": "T3", "cause": "Unknown", "phenomenon": "It sinks"},
            {"title": "Mount fixed", "task": "T3", "slides": ["A bolt ended the drift"], "verdict": "PASS", **STEPS},
            {"title": "Wrong datum", "slides": ["The sea fell"]},
            {"title": "Right datum", "supersedes": "3", "metrics": "offset 12 cm"},
            {"title": "Never happened", "verdict": "FAIL"},
        ]
    )
    wf("retract", "5")
    wf("task", "done", "T3")
    deck = Deck(wf)
    assert deck.titles[1:] == [
        "Forecast the tide",
        "Gauge drifts",
        "A bolt ended the drift",
        "Right datum",
        "Where the work stands",
    ]
    assert "Not confirmed\nError under a hand's width" in words(deck.slides[1])
    assert deck.slides[3].notes_slide.notes_text_frame.text.startswith("Events: #2\nMount fixed\nPhenomenon: ")
    status = words(deck.slides[-1])
    assert "Finished\nMend the gauge" in status and "No March data" in status and "drifts" not in status
    written = "".join(wf.read(f"_ppt_workspace/{name}.md") for name in ("content_draft", "decisions", "findings"))
    assert not re.search("Wrong datum|sea fell|Never", deck.text + written)
    assert "Bolt it down" in wf.read("_ppt_workspace/decisions.md")
    assert "offset 12 cm" in wf.read("_ppt_workspace/findings.md")


@pytest.mark.parametrize("files", [[], ["drift.png"], ["drift.png", "after.png"]])
def test_a_fix_states_the_problem_that_it_superseded_and_says_each_thing_once(wf, files):
    for colour, name in zip(("red", "blue"), files, strict=False):
        save_picture(wf.root / name, colour=colour)
    failure = {"title": "Gauge drifts", "verdict": "FAIL", "phenomenon": "Readings wander", "cause": "Loose mount"}
    fix = {"title": "Mount fixed", "supersedes": "1", "action": "Bolt it down", "metrics": "drift 9 cm -> 2 cm"}
    wf.log_many([failure, {**fix, "artifacts": files}])
    deck = Deck(wf)
    assert deck.titles[1:] == ["Mount fixed"] and len(deck.pictures) == len(files)
    assert re.search("Problem\nGauge driftsReadings wander\nCause\nLoose mount\nFix\nBolt it down", deck.text)
    assert deck.text.count("9 cm → 2 cm") == deck.text.count("Bolt it down") == 1


def test_the_cause_of_a_claim_that_was_wrong_is_not_passed_on(wf):
    wrong = {"title": "The sea fell", "cause": "A cold winter"}
    wf.log_many([wrong, {"title": "The sea is level", "supersedes": "1", "action": "Used the new datum"}])
    deck = Deck(wf)
    assert re.search("Replaces\nThe sea fell\n+Fix\nUsed the new datum", deck.text) and "winter" not in deck.text


def test_a_result_that_was_corrected_is_nowhere(wf):
    wrong = {"title": "It takes 4 minutes", "metrics": "import 48 min → 4 min", "verdict": "PASS"}
    wf.log_many(
        [
            wrong,
            {"title": "Timed again", "supersedes": "1", "action": "Used all rows", "metrics": "import 48 min → 8 min"},
        ]
    )
    deck = Deck(wf)
    assert "4 min" not in deck.text and deck.charts[0].series[0].values == (48, 8)


def test_an_action_is_shown_though_it_is_code_and_a_cut_is_marked(wf):
    fields = {
        "action": "SELECT * FROM tides; " + "JOIN more " * 40,
        "cause": "A **full** scan of 2**10 rows of /api/v1/tides",
        "verify": "QID: 0a1b2c3d-0000-4000-8000-0123456789ab; build 3fa85f6457174562b3fc is green",
    }
    wf.write("fit.py", "one")
    wf.log_many(
        [{"title": "Ran /home/someone/fit.py", "slides": ["Scans are slow"], "artifacts": ["fit.py"], **fields}]
    )
    wf.write("fit.py", "two")
    slide = Deck(wf).slide("Scans are slow")
    shown = words(slide)
    assert all(text in shown for text in ("2**10 rows of /api/v1/tides", "Files changed since", "Ran …/fit.py"))
    assert re.search(r"Action\nSELECT \* FROM tides; (JOIN more ?)+(JOIN )?…\n+Verify\nbuild … is green", shown)
    assert fields["verify"] in slide.notes_slide.notes_text_frame.text


@pytest.mark.parametrize(
    ("event", "large"),
    [
        ({"slides": ["One deploy saves 88%"], "metrics": "deploy ~10s; 10 rows returned; savings 88%"}, ["88%"]),
        ({"title": "Nearly perfect", "metrics": "AUC 0.9987000226974487; n 143"}, ["0.9987"]),
        ({"title": "Tried on 143 cases", "metrics": "AUC 0.99; cases 143"}, ["0.99", "143"]),
        ({"slides": ["It holds"], "metrics": "rows 15; gaps 4"}, []),
    ],
)
def test_only_a_number_that_bears_on_the_claim_is_shown_large(wf, event, large):
    wf.log_many([{"title": "Run", **event}])
    wf("harvest")
    assert re.findall(r"(?m)^### (\S+)", wf.read(DRAFT)) == large


@pytest.mark.parametrize(("count", "pages"), [(2, [2]), (4, [4]), (5, [3, 2])])
def test_an_events_pictures_share_a_slide_under_their_names(wf, count, pages):
    for number in range(count):
        save_picture(wf.root / f"pier {number}.png", colour=(number, 0, 0))
    wf.log_many([{"title": "Piers", "action": "Surveyed", "artifacts": [f"pier {n}.png" for n in range(count)]}])
    deck = Deck(wf)
    assert [len(slide.element.xpath(".//p:pic")) for slide in deck.slides[1:]] == pages
    assert re.findall(r"(?m)^pier (\d)$", deck.text) == list(map(str, range(count))) and "Surveyed" in deck.text
    for slide in deck.slides:
        places = slide.element.xpath(".//p:ph/@idx")
        assert len(places) == len(set(places))


def test_a_picture_or_table_is_shown_once(wf):
    save_picture(wf.root / "map.png")
    wf.write("sites.csv", "site,depth\nPier,1\nBay,2\n")
    wf.log_many({"title": "Seen", "artifacts": [name], **STEPS} for name in ["map.png", "sites.csv"] * 2)
    deck = Deck(wf)
    assert (len(deck.pictures), len(deck.charts), deck.text.count("Not shown here")) == (1, 1, 2)


def test_thin_events_share_a_slide_and_one_line_gets_none(wf):
    wf.log_many([{"title": f"Step {n}", "cause": f"Reason {n}"} for n in range(3)])
    wf("task", "add", "Survey the pier")
    deck = Deck(wf)
    assert deck.titles[1:] == ["What was done and found"]
    assert all(text in deck.text for text in ("Step 2Cause: Reason 2", "Next steps\nSurvey the pier"))


def test_a_lone_thin_event_joins_the_status(wf):
    wf.log_many([{"title": "Mount fixed", **STEPS}, {"title": "Met the harbour master"}])
    wf("question", "Which datum?")
    deck = Deck(wf)
    assert deck.titles[1:] == ["Mount fixed", "Where the work stands"]
    assert "Also noted\nMet the harbour master" in words(deck.slides[2])


def test_an_earlier_phase_does_not_show_todays_blockers(wf):
    wf.log_many([{"title": "Mount fixed", **STEPS}])
    wf("phase", "close")
    wf("blocker", "No March data")
    assert "No March data" in Deck(wf).text
    wf("log", "Later work")
    assert "No March data" not in Deck(wf, "--phase", "1").text


def test_a_failure_is_open_until_its_task_is_done_or_its_slide_says_what_was_done(wf):
    wf("blocker", "No March data")
    failure = {"verdict": "FAIL", **STEPS}
    wf.log_many([{"title": "Given up", **failure}, {"title": "In hand", "task": "T1", **failure}])
    status = words(Deck(wf).slides[-1])
    assert "In hand" in status and "Given up" not in status


def rerun(wf, **later):
    wf("criterion", "Recall ≥ 0.97 on the test set")
    save_picture(wf.root / "matrix.png")
    first = {"title": "Lower threshold", "slides": ["No case is missed"], "metrics": "recall 1.000", "verdict": "PASS"}
    wf.log_many([{**first, "artifacts": ["matrix.png"]}, *({"title": f"Step {n}", **STEPS} for n in range(3))])
    wf("criterion", "--met", "1")
    save_picture(wf.root / "matrix.png", colour="red")
    wf.log_many([{"title": "A fair split", "metrics": "recall 0.962", "artifacts": ["matrix.png"], **later}])


def test_a_result_that_later_work_put_in_doubt_leads_nothing(wf):
    rerun(wf, verdict="WARN")
    deck = Deck(wf)
    summary, earlier = map(words, deck.slides[1:3])
    assert (
        "0.962\nrecall" in summary
        and "▲ In doubt\nRecall ≥ 0.97 on the test set (ticked, but the latest recall is 0.962)" in summary
    )
    assert earlier.startswith("recall was 1.000 here, but later work on the same files gave 0.962")
    assert not re.search("No case is missed|PASS|✓ Met", deck.text)


def test_a_result_that_was_measured_again_keeps_its_claim_and_says_so(wf):
    rerun(wf)
    deck = Deck(wf)
    assert "Measured later\nrecall 0.962" in words(deck.slide("No case is missed"))
    assert "No case" not in words(deck.slides[1]) and "In doubt" in words(deck.slides[1])


@pytest.mark.parametrize(
    ("criterion", "later", "stands"),
    [
        ("recall ≥ 0.97", [{"metrics": "Recall 0.98", "verdict": "WARN"}], True),
        ("recall ≥ 0.97", [{"metrics": "recall 0.5"}, {"metrics": "recall 0.99"}], True),
        ("recall ≥ 0.97", [{"metrics": "precision 0.5", "verdict": "FAIL"}], True),
        ("recall ≥ 0.97", [{"metrics": "recall 0.5", "params": {"k": k}} for k in (1, 2)], True),
        ("recall ≥ 0.97", [{"metrics": "recall 96%"}], False),
        ("recall ≥ 97%", [{"metrics": "recall 0.97"}], True),
        ("recall ≥ 97%", [{"metrics": "recall 0.96"}], False),
        ("p95 under 2 s", [{"metrics": "p95 250 ms"}], True),
        ("recall 至少 0.97", [{"metrics": "recall 0.99 → 0.96", "verdict": "PASS"}], False),
        ("p95 under 200 ms", [{"metrics": "p95 250 ms"}], False),
        ("p95 under 200 ms", [{"metrics": "p95 150 ms"}], True),
        ("recall ≥ 0.97 and precision ≥ 0.9", [{"metrics": "recall 0.98; precision 0.4"}], False),
        ("recall ≥ 0.97", [{"metrics": "recall 0.5"}, *({"metrics": f"gaps {n}"} for n in range(300))], False),
        ("Good recall", [{"metrics": "recall 0.5", "verdict": "FAIL"}], False),
    ],
)
def test_a_tick_is_held_against_the_latest_reading(wf, criterion, later, stands):
    wf("criterion", criterion)
    wf("log", "Before", "--metrics", "recall 0.99; p95 100 ms")
    wf("criterion", "--met", "1")
    wf.log_many({"title": "After", **event} for event in later)
    wf("harvest")
    assert ("✓ Met" in wf.read(DRAFT), "In doubt" in wf.read(DRAFT)) == (stands, not stands)


def test_a_tick_whose_evidence_was_retracted_is_in_doubt(wf):
    wf("criterion", "recall ≥ 0.97")
    wf.log_many([{"title": "Scored", "metrics": "recall 0.99"}, {"title": "Other work"}])
    wf("criterion", "--met", "1")
    wf("retract", "1")
    assert "ticked, but its evidence was retracted" in Deck(wf).text


def test_many_criteria_are_all_shown(wf):
    for number in range(14):
        wf("criterion", f"Pier {number} is surveyed")
    wf("criterion", "--met", "1")
    wf("log", "Begun")
    deck = Deck(wf)
    assert deck.titles[1].startswith("1 of 14 acceptance criteria met") and deck.text.count("is surveyed") == 14


@pytest.mark.parametrize(("days_apart", "has_timeline"), [(1, False), (4, True)])
def test_only_a_long_period_gets_a_timeline(wf, days_apart, has_timeline):
    for number in range(1, 8):
        wf.append("JOURNAL.md", f"\n### [2026-03-{number * days_apart:02} 09:00] Event #{number} — Step {number}\n")
    assert ("How the work went, step by step" in Deck(wf).titles) == has_timeline


def test_a_long_phase_gives_a_talk_and_says_what_it_left(wf):
    wf.log_many(
        {"title": f"Run {n}", "cause": "Noise", "slides": [f"Claim {n}."], "verdict": "WARN"} for n in range(150)
    )
    deck = Deck(wf)
    assert 18 <= len(deck.slides) <= 20
    counts = re.search(r"(\d+) events are shown, (\d+) .* and (\d+) are left out", deck.notices)
    assert sum(map(int, counts.groups())) == 150
    assert len(set(re.findall(r"Claim \d+\.", deck.text))) == int(counts[1])
    assert f"{counts[2]} of {150 - int(counts[1])} shown" in words(deck.slides[-1])
    wf("harvest", "--max-slides", "5")
    assert len(Deck(wf).slides) <= 5
    assert "1,000" in wf.refuses("harvest", "--max-slides", "1001")


def test_every_takeaway_of_a_talk_length_phase_is_shown(wf):
    wf.log_many({"title": f"Run {n}", "cause": "Noise", "slides": [f"Claim {n}.", f"More {n}."]} for n in range(18))
    deck = Deck(wf)
    assert len(deck.slides) <= 20
    assert all(f"{word} {n}." in deck.text for word in ("Claim", "More") for n in range(18))


def test_a_thin_failure_never_passes_for_the_verdict_of_another_event(wf):
    wf.log_many(
        [{"title": "Mount fixed", **STEPS}, {"title": "Radar is no use", "verdict": "FAIL", "action": "Dropped"}]
    )
    deck = Deck(wf)
    assert deck.titles[1:] == ["Mount fixed", "Radar is no use"]
    assert "FAIL" not in words(deck.slides[1]) and "Dropped" in words(deck.slides[2]) and "open" not in deck.text


def test_a_second_attempt_states_the_first_failure_as_the_problem(wf):
    attempt = {"title": "Shimmed it", "verdict": "WARN", "supersedes": "1", "cause": "Loose mount"}
    wf.log_many(
        [
            {"title": "Gauge drifts", "verdict": "FAIL"},
            attempt,
            {"title": "Done", "supersedes": "2", "action": "Bolt it"},
        ]
    )
    deck = Deck(wf)
    assert "Problem\nGauge drifts\nCause\nLoose mount\nFix\nBolt it" in deck.text and "Shimmed" not in deck.text


@pytest.mark.parametrize(
    ("criterion", "failure", "is_doubted"),
    [
        ("No leakage", "Found leakage in the encoder", True),
        ("CI green", "CI is red", True),
        ("沒有資料洩漏", "編碼器有資料洩漏", True),
        ("No leakage", "The plot is ugly", False),
    ],
)
def test_the_summary_shows_a_later_failure_and_holds_it_against_a_tick_on_its_subject(
    wf, criterion, failure, is_doubted
):
    wf("criterion", criterion)
    wf("criterion", "--met", "1")
    wf("log", failure, "--verdict", "FAIL")
    summary = words(Deck(wf).slides[1])
    assert summary.count(failure) == 1 and ("In doubt" in summary, "✓ Met" in summary) == (is_doubted, not is_doubted)


def test_a_number_in_the_summary_names_its_event(wf):
    wf.log_many(
        {"title": name, "metrics": f"{name[:4]} time 9 s → 2 s", **STEPS}
        for name in ("Search", "Export", "Import", "Login")
    )
    assert "Logi time · Login" in words(Deck(wf).slides[1])


def test_an_open_failure_keeps_its_action_and_a_dead_end_its_reason(wf):
    wf("blocker", "No March data")
    leak = {"title": "Rows leaked", "verdict": "FAIL", "task": "T1", "action": "Rolled back"}
    wf.log_many([leak, {"title": "A deeper model", "metrics": "error 78.3", "verdict": "FAIL"}])
    wf("dead-end", "2", "Too few rows")
    deck = Deck(wf)
    wf.log_many([{"title": "Radar is no use", "verdict": "FAIL", **STEPS, "verify": ""}])
    wf("dead-end", "3")
    assert Deck(wf).text.count("Radar is no use") == 1
    assert "Rows leaked — Action: Rolled back" in deck.text and "Too few rows" in words(deck.slide("A deeper model"))


def test_a_run_leaves_its_picture_to_the_finding_that_lists_it(wf):
    save_picture(wf.root / "fit.png")
    run = {"title": "Fit", "params": {"depth": 3}, "metrics": "skill 0.9", "verdict": "PASS"}
    wf.log_many({**event, "artifacts": ["fit.png"]} for event in (run, {"title": "Residuals are flat"}))
    assert Deck(wf).slide("Residuals are flat").element.xpath(".//p:pic")


def test_bare_titles_take_no_slide_from_a_result(wf):
    wf.log_many({"title": f"Fix {n}", "metrics": "wait 9 s → 2 s", **STEPS} for n in range(12))
    wf.log_many({"title": f"Standup {n}"} for n in range(70))
    titles = Deck(wf).titles
    assert sum(title.startswith("Fix") for title in titles) == 12 and sum("What else" in title for title in titles) <= 2


def test_a_tick_that_no_reading_ever_bore_out_is_in_doubt(wf):
    wf("criterion", "error rate under 1%")
    wf.log_many({"title": "Nightly", "metrics": f"error rate {rate}%"} for rate in (5, 1.4))
    wf("criterion", "--met", "1")
    assert "ticked, but the latest error rate is 1.4%" in Deck(wf).text


def test_a_bare_title_gets_no_slide_and_is_set_apart_on_the_one_that_it_joins(wf):
    wf.log_many([{"title": "Mount fixed", **STEPS, "verify": ""}, {"title": "The log has gaps", "verdict": "WARN"}])
    deck = Deck(wf)
    assert deck.titles[1:] == ["Mount fixed"] and "Another event\n▲ WARN The log has gaps" in deck.text


@pytest.mark.parametrize(
    ("action", "shown"),
    [
        ("Reverted 3fa9c1d2", "Reverted …"),
        ("Pinned it, commit 3fa9c1d2", "Pinned it"),
        ("Use Zq-3fa9c1d2-Xy", "Use Zq-3fa9c1d2-Xy"),
        ("Moved /mnt/a/x to /mnt/b/x",) * 2,
    ],
)
def test_shortening_an_action_leaves_its_meaning(wf, action, shown):
    wf("log", "Mended", "--cause", "A bad merge", "--action", action)
    assert f"Action\n{shown}\n" in Deck(wf).text


def test_a_talk_that_cannot_be_so_short_says_so(wf):
    wf.log_many([{"title": "Long", "slides": [f"Takeaway {n}: " + "word " * 40 for n in range(20)]}])
    deck = Deck(wf, "--max-slides", "3")
    assert f"this takes {len(deck.slides)} slides, not 3" in deck.notices
