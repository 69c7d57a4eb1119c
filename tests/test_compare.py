"""compare, and a sweep in the brief."""

import csv
from datetime import date, timedelta

import pytest

from workflow_journal import Journal


def run(metrics, verdict=None, tags=("sweep",), **params):
    return {"title": "Run", "params": params, "metrics": metrics, "tags": list(tags), "verdict": verdict}


def refs(answer):
    return [event["ref"] for event in answer["events"]]


@pytest.fixture
def swept(wf):
    scores = {0.001: 0.81, 0.01: 0.930001, 0.1: 0.93, 1: 0.52}
    wf.log_many([run({"f1": f1, "loss": 1 - f1}, lr=lr, depth=3) for lr, f1 in scores.items()])
    return wf


def test_until_told_it_marks_both_ends_and_calls_neither_best(swept):
    text, answer = swept("compare"), swept.json("compare")
    assert "best" not in (text + swept("brief")).lower()
    assert (refs(answer), answer["best"], answer["by"]) == (["1", "2", "3", "4"], [], None)
    assert "0.930001 ▲" in text and "0.52 ▼" in text
    assert "depth" not in text


def test_the_direction_is_remembered_here_and_a_setting_shares_it(swept):
    assert refs(swept.json("compare", "--min", "F1")) == ["4", "1", "3", "2"]
    assert refs(swept.json("compare")) == ["4", "1", "3", "2"]
    assert "Best, with the lowest loss: #2" in swept("compare", "--min", "loss")
    assert "best #2, loss 0.069999 — lr=0.01, depth=3" in swept("brief")
    swept.drop_cache()
    swept.write("workflow.toml", '[compare]\nmax = ["f1"]\n')
    assert swept.json("compare")["best"] == ["2"]


def test_a_name_that_no_run_has_is_refused_and_not_remembered(swept):
    assert "did you mean `loss`" in swept.refuses("compare", "--max", "los")
    assert swept.json("compare")["by"] is None
    assert "no run" in swept.refuses("compare", "--tag", "other")


def test_failed_runs_nan_and_other_units_are_listed_and_never_best(wf):
    wf.log_many(
        [
            run("t 90 ms", n=1),
            run("t 1 s", n=2),
            run("t 5 ms", "FAIL", n=3),
            run({"t": float("nan")}, n=4),
            run("t 70 ms", n=5),
        ]
    )
    assert refs(wf.json("compare", "--min", "t")) == ["5", "1", "2", "4", "3"]
    text = wf("compare")
    assert all(line in text for line in ("another unit: #2", "no finite number: #4", "Failed: #3"))


def test_seeds_are_one_row_and_a_lead_within_their_spread_is_called_so(wf):
    scores = {(1, 0): 0.80, (1, 1): 0.99, (2, 0): 0.90, (2, 1): 0.92, (3, 0): 0.1, (3, 1): 0.11}
    wf.log_many([run({"f1": f1}, C=c, seed=seed) for (c, seed), f1 in scores.items()])
    wf.log_many([run({"f1": 0.92}, C=2, seed=1)])  # The same seed again is no third sample.
    answer = wf.json("compare", "--max", "f1")
    assert (sorted(answer["best"]), answer["within_spread"]) == (["3", "4", "7"], True)
    assert answer["groups"][0]["mean"] == pytest.approx(0.91)
    assert "0.91 ± 0.014" in wf("compare") and "within the spread" in wf("compare")
    assert not wf.json("compare", "3", "4", "5", "6")["within_spread"]


def test_runs_that_differ_in_their_title_are_not_seeds_of_each_other(wf):
    wf.log_many([{**run({"f1": seed}, seed=seed), "title": title} for seed, title in enumerate(("Net18", "Net50"))])
    assert wf.json("compare")["groups"] == []


def test_csv_is_exact_and_no_cell_is_a_formula(wf):
    wf.log_many([run({"f1": 1 / 3, "gain": -1}, opt="=1+1"), run("f1 0.5 ± 0.1; t 5 ms", opt="a,b")])
    second, first = csv.DictReader(wf("compare", "--max", "f1", "--csv").splitlines())
    assert (float(first["f1"]), first["gain"], first["opt"]) == (1 / 3, "-1", "'=1+1")
    assert (second["f1 sd"], second["t (ms)"], second["opt"]) == ("0.1", "5", "a,b")


def test_a_long_table_says_what_it_left_out_and_keeps_both_ends(wf):
    wf.log_many([run({"f1": abs(number - 3) / 100}, n=number) for number in range(40)])
    text = wf("compare")
    assert "20 more left out" in text and "#4 " in text and "#40 " in text
    assert refs(wf.json("compare", "--max", "f1", "--top", "2")) == ["40", "39"]
    assert len(Journal(wf.root).compare(min="f1")) == 40


def test_two_events_give_their_difference(repo):
    for number, code in enumerate(("a = 1\n", "a = 2\n")):
        repo.write("model.py", code)
        repo.commit()
        repo("log", "R", "--params", f"lr={number},k=5", "--metrics", f"f1 0.{number + 8}", "--artifacts", "model.py")
    difference = repo.json("compare", "1", "2")["difference"]
    assert (difference["params"], difference["code"], difference["inputs"]) == (
        {"lr": [0, 1]},
        ["model.py"],
        ["model.py"],
    )
    assert all(line in repo("compare", "1", "2") for line in ("f1: 0.8 → 0.9 (+0.1)", "-a = 1", "+a = 2"))


def test_filters_and_events_that_no_longer_stand(swept):
    old = (date.today() - timedelta(10)).isoformat()
    swept.log_many([{**run({"f1": 0.99}, lr=9), "time": f"{old}T12:00", "task": "T1"}])
    swept("retract", "2")
    assert refs(swept.json("compare", "--max", "f1")) == ["5", "3", "1", "4"]
    assert refs(swept.json("compare", "--task", "T1")) == ["5"]
    for since, has_old in {
        "7d": False,
        "2w": True,
        "yesterday": False,
        "Monday": False,
        "本週": False,
        old: True,
    }.items():
        assert ("5" in refs(swept.json("compare", "--since", since))) == has_old
    assert "7d" in swept.refuses("compare", "--since", "lately")


def test_the_sweeps_of_two_branches_are_one_table(repo):
    clones = [repo.clone(name) for name in ("one", "two")]
    for number, clone in enumerate(clones):
        clone.git("switch", "-qc", f"sweep{number}")
        clone.log_many([run({"f1": number / 10 + lr}, lr=lr, by=number) for lr in (0.01, 0.02)])
        clone.commit()
        repo.git("pull", "-q", "--no-rebase", clone.root, f"sweep{number}")
    events = repo.json("compare", "--max", "f1")["events"]
    assert [tuple(event["params"].values()) for event in events] == [(0.02, 1), (0.01, 1), (0.02, 0), (0.01, 0)]
    assert "4 runs" in repo("brief")


def test_a_sweep_is_one_line_of_the_brief_and_pushes_no_decision_out(wf):
    wf.log_many([{"title": f"Decision {number}"} for number in range(3)])
    wf.log_many([run({"f1": number / 100}, "FAIL" if number == 29 else None, n=number) for number in range(30)])
    wf("compare", "--max", "f1")
    brief = wf("brief")
    assert [line for line in brief.splitlines() if "#" in line] == [
        "Sweep #sweep: 30 runs, 1 failed; best #32, f1 0.28 — n=28",
        *(f"#{number + 1} Decision {number}" for number in (2, 1, 0)),
    ]
    wf("retract", "32")
    assert "29 runs, 1 failed; best #31" in wf("brief")


def test_a_seed_that_gives_other_numbers_again_starts_another_row(wf):
    wf.log_many([run({"f1": f1}, seed=seed) for f1, seed in ((0.9, 0), (0.91, 1), (0.1, 0), (0.11, 1))])
    assert [group["refs"] for group in wf.json("compare", "--max", "f1")["groups"]] == [["2", "1"], ["4", "3"]]


def test_a_setting_whose_other_seeds_diverged_is_not_plainly_best(wf):
    scores = {("a", 0): 0.99, ("a", 1): float("nan"), ("b", 0): 0.9, ("b", 1): 0.91}
    wf.log_many([run({"f1": f1, "loss": float("inf")}, m=m, seed=seed) for (m, seed), f1 in scores.items()])
    assert "may not be best: #2" in wf("compare", "--max", "f1")
    assert all("best #1, f1 0.99, by no clear lead" in wf(command) for command in ("brief", "handoff"))
    assert "no run has a finite number for `loss`, only inf" in wf.refuses("compare", "--min", "loss")


def test_a_title_may_hold_its_seed(wf):
    wf.log_many([{**run({"f1": seed}, C=1, seed=seed), "title": f"f1 at C=1, seed {seed}"} for seed in range(3)])
    assert [group["refs"] for group in wf.json("compare")["groups"]] == [["1", "2", "3"]]
