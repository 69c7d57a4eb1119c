"""What a deck shows of a result is true: its numbers, its rank among runs, and its figure as it was."""

import re
import shutil
from io import BytesIO

import pytest
from PIL import Image

from deck_support import DRAFT, Deck, error_bars, plotted, save_picture, table_of, words
from workflow_journal.features.deck import listed
from workflow_journal.frontends.cli import main
from workflow_journal.workspace.git import GitFailed


def runs(results, **more):
    return [
        {"title": "Fit", "params": {"depth": n, "seed": 7}, "metrics": one, **more} for n, one in enumerate(results, 1)
    ]


def colours(deck):
    return [Image.open(BytesIO(picture.image.blob)).getpixel((0, 0)) for picture in deck.pictures]


def test_a_multiplier_or_an_exponent_is_drawn_at_its_size(wf):
    drawn = {
        "buoys 700 → 1.4k": ((700, 1400), "#,##0"),
        "budget $600 → $2.5M": ((600, 2_500_000), '"$"#,##0'),
        "筆數 8000 → 3萬": ((8000, 30_000), "#,##0"),
        "rows 1.5M → 2.5M": ((1_500_000, 2_500_000), '0.0,,"M"'),
        "params 350M → 7B": ((350_000_000, 7_000_000_000), "#,##0"),
        "balance -$5 → $3": ((-5, 3), '"$"0'),
        "residual 2.5e-3 → 4e-4": ((0.0025, 0.0004), "General"),
    }
    wf.log_many({"title": "Changed", "metrics": text} for text in [*drawn, "Pegel 2.400 → 750"])
    deck = Deck(wf)
    found = [(chart.series[0].values, chart.series[0].data_labels.number_format) for chart in deck.charts]
    assert found == list(drawn.values())
    assert "2.400 → 750" in deck.text


def test_long_fractions_are_rounded_on_slides_and_exact_in_the_notes(wf):
    wf.write("fits.csv", f"site,skill\nPier,{1 / 3}\nBay,{2 / 3}\n")
    wf.log_many(
        [
            {"title": "Scored", "metrics": {"skill": 5 / 7, "days": 90}},
            {"title": "Nudged", "metrics": "bias 0.123411111 → 0.123444444"},
            {"title": "By site", "artifacts": ["fits.csv"]},
            {"title": "In words", "metrics": "a gap of 0.333333333 after 2 tries"},
        ]
    )
    deck = Deck(wf)
    assert "0.7143\nskill" in deck.text and not re.search(r"\.\d{7}", deck.text)
    assert [plotted(chart)[1] for chart in deck.charts] == [[(0.12341, 0.12344)], [(0.3333, 0.6667)]]
    assert str(5 / 7) in deck.slide("Scored").notes_slide.notes_text_frame.text


def test_a_slide_counts_the_metrics_that_it_lacks(wf):
    wf.log_many(
        [
            {"title": "Counted", "metrics": "a 1; b 2; c 3; d 4; e 5; f 6; felt slow"},
            {"title": "Whole", "metrics": "rows 12; gaps 3"},
            {"title": "Mixed", "metrics": "load 2 min → 30 s; save 4 s; send 5 s"},
            {"title": "Run", "slides": ["It holds"], "metrics": "rows 15; gaps 4"},
        ]
    )
    deck = Deck(wf)
    assert "+1 more in the notes" in words(deck.slide("Counted")) and table_of(deck.slide("Counted"))[-1] == ["f", "6"]
    assert "more in the notes" not in words(deck.slide("Whole")) + words(deck.slide("Mixed"))
    assert "2 min → 30 s" in words(deck.slide("Mixed"))
    assert "rows 15; gaps 4" in words(deck.slide("It holds"))


def test_readings_of_one_setting_are_all_charted_unless_the_event_has_its_own_picture(wf):
    save_picture(wf.root / "lags.png")
    metrics = "; ".join(f"lag={lag} 0.{lag}1 ± 0.02" for lag in range(1, 6))
    drawn = {"title": "Drawn by hand", "metrics": metrics, "artifacts": ["lags.png"]}
    wf.log_many([{"title": "Longer lags help", "metrics": metrics}, drawn])
    [chart] = Deck(wf).charts
    assert plotted(chart) == ([f"lag={lag}" for lag in range(1, 6)], [(0.11, 0.21, 0.31, 0.41, 0.51)])
    assert error_bars(chart) == ([0.02] * 5, [0.02] * 5)
    assert chart.value_axis.minimum_scale <= 0.09 and chart.value_axis.maximum_scale >= 0.53


def test_a_trend_takes_any_letter_case_an_interval_and_a_repeated_run(wf):
    texts = ("Skill 0.5", "skill 0.7123456789", "SKILL 0.6 (95% CI 0.5–0.7)")
    wf.log_many({"title": "Nightly", "params": {"depth": 3}, "metrics": text} for text in texts)
    deck = Deck(wf)
    assert "Skill went from 0.5 to 0.6" in deck.titles and plotted(deck.charts[-1])[1] == [(0.5, 0.7123, 0.6)]
    assert error_bars(deck.charts[-1]) == ([0, 0, 0.1], [0, 0, 0.1]) and len(deck.slides) == 2


@pytest.mark.parametrize(
    "setting",
    [
        lambda n: {"params": {"lr": n}},
        lambda n: {"title": f"lr={n}"},
        lambda n: {"title": f"Try {n}", "tags": ["sweep"]},
    ],
)
def test_runs_with_takeaways_are_no_trend_either(wf, setting):
    wf.log_many({"title": "Fit", "metrics": f"skill 0.{n}", "slides": [f"Run {n}"], **setting(n)} for n in (8, 9, 5))
    assert "went from" not in Deck(wf).text


def test_the_same_number_of_different_things_is_a_comparison(wf):
    scores = {"logreg": 0.81, "forest": 0.88, "boosting": 0.91, "svm": 0.79}
    wf.log_many({"title": name, "metrics": f"f1 {score}"} for name, score in scores.items())
    deck = Deck(wf)
    assert deck.titles[1:] == ["f1 in 4 runs: highest 0.91 (boosting), lowest 0.79 (svm)"]
    assert plotted(deck.charts[0]) == (["boosting", "forest", "logreg", "svm"], [(0.91, 0.88, 0.81, 0.79)])


def test_bare_numbers_with_spreads_get_error_bars(wf):
    wf("log", "Ridge leads", "--metrics", "ridge 0.91 ± 0.02; knn 0.85 (0.8–0.87); rows 900 ± 3")
    [chart] = Deck(wf).charts
    assert error_bars(chart) == ([0.02, 0.02], [0.02, 0.05])


def test_a_run_that_was_repeated_takes_one_row(wf):
    wf.log_many(runs(["skill 0.5", "skill 0.7"]) + runs(["skill 0.5"]))
    deck = Deck(wf)
    assert plotted(deck.charts[0])[0] == ["depth=2", "depth=1"] and "2 of 3 runs shown" in deck.text


def test_a_long_trend_says_what_it_leaves_out(wf):
    wf.log_many({"title": "Nightly", "metrics": f"gaps {n}"} for n in range(30))
    assert "the last 24 of 30 readings" in words(Deck(wf).slide("gaps went from 6 to 29"))


def test_a_criterion_says_which_value_counts_and_which_way(wf):
    wf("criterion", "Loss below 0.3")
    wf.log_many(runs({"seconds": 9 - n, "loss": (n - 5) ** 2 / 100} for n in range(12)))
    board = Deck(wf).slide("Best loss of 12 runs: 0 (depth=6)")
    assert len(table_of(board)) == 13 and table_of(board)[1] == ["6", "0", "4", "best"]


def test_a_sweep_is_one_chart_and_calls_no_run_best(wf):
    wf.log_many(runs({"loss": loss} for loss in (0.4, 0.1, 0.9, 1 / 3)))
    deck = Deck(wf)
    assert deck.titles[1] == "loss in 4 runs: highest 0.9 (depth=3), lowest 0.1 (depth=2)"
    [chart] = deck.charts
    assert plotted(chart) == (["depth=3", "depth=1", "depth=4", "depth=2"], [(0.9, 0.4, 0.3333, 0.1)])
    assert len(deck.slides) == 2 and not re.search("(?i)best|went from|seed", deck.text)


def test_a_known_direction_names_the_best_and_a_failed_run_is_never_it(wf):
    wf.log_many(runs({"seconds": 9 - n, "Loss": loss} for n, loss in enumerate((0.4, 0.2, 0.9))))
    wf.log_many(runs([{"loss": 0.0}] * 2, verdict="FAIL"))
    wf("compare", "--min", "loss")
    wf("harvest")
    draft = wf.read(DRAFT)
    assert "— Best Loss of 3 runs: 0.2 (depth=2)" in draft and "2 failed" in draft
    assert re.findall(r"(?m)^\| \**#(\d)", draft) == ["2", "1", "3", "4", "5"] and draft.count("× FAIL") == 2


def test_a_lucky_seed_does_not_win_on_the_slide_as_it_does_not_in_compare(wf):
    scores = {(1, 1): 0.5, (1, 2): 0.9, (2, 1): 0.75, (2, 2): 0.85}
    wf.log_many(
        {"title": "Fit", "params": {"depth": depth, "seed": seed}, "metrics": {"skill": skill}}
        for (depth, seed), skill in scores.items()
    )
    assert wf("compare", "--max", "skill").splitlines()[1].startswith("#3 #4")
    deck = Deck(wf)
    assert deck.titles[1] == "Best skill of 4 runs: 0.8 ± 0.071 (depth=2), but its lead is within the spread"
    assert plotted(deck.charts[0]) == (["depth=2", "depth=1"], [(0.8, 0.7)]) and "Means over seeds" in deck.text
    assert error_bars(deck.charts[0])[0] == [0.071, 0.28]


def test_a_long_sweep_keeps_both_ends_and_crowds_nothing_out(wf):
    wf.log_many(runs({"skill": n / 97, "days": 30} for n in range(60)))
    wf.log_many({"title": f"Decision {n}", "cause": "Noise"} for n in range(7))
    deck = Deck(wf)
    [board] = (slide for slide in deck.slides if slide.shapes.title.text.startswith("skill in 60 runs"))
    header, first, *middle, last = table_of(board)
    assert header == ["depth", "skill", "days", "Result"]
    assert (first, last) == (["60", "0.6082", "30", "highest"], ["1", "0", "30", "lowest"])
    assert ["…", "", "", ""] in middle and f"{len(middle) + 1} of 60 runs shown" in words(board)
    assert deck.text.count("Fit") == 1 and all(f"Decision {n}" in deck.text for n in range(7))
    assert "left out" not in deck.notices


@pytest.mark.parametrize(
    ("results", "more", "title"),
    [
        (["skill 0.5"] * 2, {}, "skill was 0.5 in 2 of 2 runs"),
        (["skill nan"] * 2, {}, "2 runs, with no number to compare"),
        (["skill 0.5", "skill 0.6"], {"verdict": "FAIL"}, "All 2 runs failed"),
        (["wait 2 s", "wait 3 s", "wait 900 ms"], {}, "wait in 2 runs: highest 3 s (depth=2), lowest 2 s (depth=1)"),
        (["gaps 4", "gaps 4", "gaps 1"], {}, "gaps in 3 runs: highest 4 (depth=1 and 1 more), lowest 1 (depth=3)"),
    ],
)
def test_a_sweeps_title_claims_no_more_than_its_runs_show(wf, results, more, title):
    wf.log_many(runs(results, **more))
    assert Deck(wf).titles[1] == title


def test_two_events_with_one_path_show_their_own_picture_and_table(wf):
    for colour, depth in (("red", 1), ("blue", 5)):
        save_picture(wf.root / "map.png", colour=colour)
        wf.write("sites.csv", f"site,depth\nPier,{depth}\nBay,2\n")
        wf.log_many(
            [{"title": f"In {colour}", "artifacts": ["map.png"]}, {"title": "Deep", "artifacts": ["sites.csv"]}]
        )
    deck = Deck(wf)
    assert colours(deck) == [(255, 0, 0), (0, 0, 255)]
    assert [plotted(chart)[1] for chart in deck.charts] == [[(1, 2)], [(5, 2)]]
    assert ["changed since" in words(deck.slide(title)) for title in ("In red", "In blue")] == [True, False]
    assert len(set(re.findall(r"\(artifacts/(.*)\)", wf.read("_ppt_workspace/findings.md")))) == 4


def test_a_version_comes_from_git_and_one_that_is_nowhere_is_not_replaced(repo):
    for colour in ("red", "lime", "blue"):
        save_picture(repo.root / "map.png", colour=colour)
        repo.log_many([{"title": f"In {colour}", "slides": [f"It is {colour}"], "artifacts": ["map.png"]}])
        if colour == "red":
            repo.git("add", "map.png")
            repo.git("commit", "-m", "Draw the map")
    [kept] = repo.root.rglob("versions")
    shutil.rmtree(kept)
    deck = Deck(repo)
    assert colours(deck) == [(255, 0, 0), (0, 0, 255)]
    assert "event #2: left out the picture map.png: it has changed" in deck.notices
    mark = "the logged version is not at hand: map.png"
    assert mark in deck.text and "It is lime" in deck.text and mark in repo.read("_ppt_workspace/findings.md")


def test_when_git_fails_the_version_is_not_known(wf, monkeypatch, capfd):
    def fail(*_):
        raise GitFailed("no answer")

    save_picture(wf.root / "map.png")
    wf.log_many([{"title": "Drawn", "artifacts": ["map.png"]}])
    monkeypatch.setattr(listed, "version_as_logged", fail)
    assert main(["harvest", "-C", str(wf.root)]) == 0
    assert "it is not known whether" in capfd.readouterr().err and "not at hand: map.png" in wf.read(DRAFT)


def test_a_typed_event_shows_the_present_file_and_none_of_its_secrets(wf):
    save_picture(wf.root / "map.png", colour="red")
    typed = "**Files**: `map.png`\n**Parameters**: depth=3, api_key=k9Xv2mQ7pLw4"
    wf.append("JOURNAL.md", f"\n### [2027-01-02 09:45] Event #1 — Typed\n\n{typed}\n")
    assert colours(Deck(wf)) == [(255, 0, 0)]
    wf("report")
    for written in (wf.read(DRAFT), wf.read("_ppt_workspace/report.html")):
        assert "depth=3" in written and "k9Xv2mQ7pLw4" not in written


def test_a_dead_end_is_badged_and_is_no_open_item(wf):
    tried = {"title": "Radar did not help", "verdict": "FAIL", "cause": "Too coarse", "params": {"grid": 4}}
    wf.log_many([{**tried, "commit": "0123abc"}])
    wf("dead-end", "1")
    deck = Deck(wf)
    slide = deck.slide("Radar did not help")
    assert "tried, no gain" in words(slide) and "Open items" not in deck.text
    assert re.search("(?s)Parameters: grid=4.*Commit: 0123abc", slide.notes_slide.notes_text_frame.text)


def test_steps_of_the_work_have_no_best_and_lead_no_summary(wf):
    wf("criterion", "acc ≥ 0.9")
    wf.log_many(
        {"title": title, "metrics": f"acc {acc}"}
        for title, acc in (("First", 0.95), ("No leak", 0.72), ("Tuned", 0.75))
    )
    deck = Deck(wf)
    assert "est acc" not in deck.text and "0.95" not in words(deck.slides[1])


def test_a_run_with_a_takeaway_is_ranked_with_its_sweep_and_a_warning_follows_the_leader(wf):
    wf("criterion", "acc ≥ 0.9")
    *plain, winner = runs(f"acc {acc}" for acc in (0.91, 0.92, 0.93, 0.99))
    wf.log_many([*plain, {**winner, "slides": ["Depth 4 wins"], "verdict": "WARN", "phenomenon": "It may leak"}])
    deck = Deck(wf)
    assert {"Best acc of 4 runs: 0.99 (depth=4)", "Depth 4 wins"} < set(deck.titles)
    assert "Result\nBest" not in deck.text


def test_a_trend_ends_on_a_change_and_absorbs_no_caveat(wf):
    events = [{"title": "Nightly", "metrics": f"wait {text}"} for text in ("5 s", "4 s", "3 s", "3 s → 20 s")]
    events[1]["phenomenon"] = "Only half was loaded"
    wf.log_many(events)
    deck = Deck(wf)
    assert "wait went from 5 s to 20 s" in deck.titles and "Only half was loaded" in deck.text


def test_numbers_too_large_to_draw_stay_text(wf):
    wf.write("big.csv", "site,n\n" + "".join(f"{name},{'9' * 308}\n" for name in ("a", "b", "Total")))
    wf.log_many([{"title": "Wide", "metrics": "k=1 5 ± 1e308; k=2 6 ± 1"}, {"title": "Big", "artifacts": ["big.csv"]}])
    deck = Deck(wf)
    assert not deck.charts and "1e308" in deck.text
