"""Metrics as typed values, parameters, and the commit: what is read, what stays text, and what comes back."""

import math
import sys
import warnings
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workflow_journal import Journal
from workflow_journal.commands.options import METRICS
from workflow_journal.core.numbers import digits_apart, rounded, with_short_numbers
from workflow_journal.journal.metrics import read_metrics, read_values
from workflow_journal.journal.params import read_params, write_params

FINITE = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**40), 10**40)
NAMES = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=20)


def number(value, unit="", **more):
    return {"value": value, "unit": unit, **more}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("acc=0.627, f1 = .5", {"acc": number(0.627), "f1": number(0.5)}),
        ("acc=0.9,f1=0.8", {"acc": number(0.9), "f1": number(0.8)}),
        ("acc 0.9 f1 0.8", {"acc": number(0.9), "f1": number(0.8)}),
        ("loss: 0.2 - val loss: 3 ms", {"loss": number(0.2), "val loss": number(3, "ms")}),
        ("auc 0.9987000226974487", {"auc": number(0.9987000226974487)}),
        ("lr 3e-4; tiny 1.2×10^-3", {"lr": number(0.0003), "tiny": number(0.0012)}),
        ("{'a': np.float64(0.9), 'test': {'n': 3}}", {"a": number(0.9), "test.n": number(3)}),
        ("loss tensor(0.5, grad_fn=<MeanBackward0>)", {"loss": number(0.5)}),
        ("acc    0.91\nn    143.0\nName: 0, dtype: float64", {"acc": number(0.91), "n": number(143)}),
        ("users 900 → 1.2k", {"users": number(1200, before=900)}),
        ("cost $800 -> $1.5M", {"cost": number(1_500_000, "$", before=800)}),
        ("用戶 5000 → 2萬", {"用戶": number(20_000, before=5000)}),
        (
            "延遲從 420ms 降到 95ms；準確率９１.２％",
            {"延遲": number(95, "ms", before=420), "準確率": number(91.2, "%")},
        ),
        ("gaps 4.1 → 0.2%", {"gaps": number(0.2, "%", before=4.1)}),
        ("wait 2 min → 30 s", {"wait": number(30, "s")}),
        (
            "disk 10MB; size 512B; params 7B",
            {"disk": number(10, "MB"), "size": number(512, "B"), "params": number(7e9)},
        ),
        ("rows 1,250; loss 1.250", {"rows": number(1250), "loss": number(1.25)}),
        ("loss 2.345 → 1.234", {"loss": number(1.234, before=2.345)}),
        ("k=5 0.913 ± 0.018", {"k=5": number(0.913, sd=0.018)}),
        ("Accuracy: 0.98 (+/- 0.03)", {"Accuracy": number(0.98, sd=0.03)}),
        ("recall 0.90 (95% CI 0.85–0.95)", {"recall": number(0.9, low=0.85, high=0.95)}),
        ("auc 0.9, 95% CI 0.8 to 0.95", {"auc": number(0.9, low=0.8, high=0.95)}),
        ("gain −0.5 [-0.7, -0.1]", {"gain": number(-0.5, low=-0.7, high=-0.1)}),
        ("acc 0.9 (test); r 0.5 (n=143)", {"acc (test)": number(0.9), "r": number(0.5)}),
        ("acc 0.9; acc 0.8", {"acc (1)": number(0.9), "acc (2)": number(0.8)}),
        ("143 samples; 91% accuracy", {"samples": number(143), "accuracy": number(91, "%")}),
    ],
)
def test_what_is_read(text, values):
    assert read_values(text) == values


@pytest.mark.parametrize(
    "text",
    [
        *("Zeilen 1.250 → 980", "rows 980 → 1.250", "acc 0,95", "loss nan", "p<0.001", "about ~2s", "range 10-20 ms"),
        *(
            "version 1.2",
            "Python 3.11",
            "numpy 1.26.4",
            "v2.1",
            "on 2027-01-02",
            "on Jan 2",
            "at 12:30",
            "日期 20270102",
        ),
        *("run_id=42", "commit 1e5432", "agent 007", "see #12", "passed 137 of 143", "epoch: 3/10", "big 1e999"),
        "3 errors after 5 retries",
    ],
)
def test_what_stays_text(text):
    assert read_values(text) == {}


@given(st.dictionaries(NAMES, FINITE, max_size=4))
def test_any_finite_number_reads_back_under_any_name(metrics):
    values = read_values(METRICS.read(metrics))
    assert {name: (value["value"], type(value["value"])) for name, value in values.items()} == {
        name: (value, type(value)) for name, value in metrics.items()
    }


def test_any_finite_number_given_to_log_comes_back_equal(wf):
    journal = Journal(wf.root, model="human")

    @given(st.dictionaries(st.sampled_from(["f1", "top 5", "id", "準確率", "a;b", "pass"]), FINITE, min_size=1))
    def check(metrics):
        assert {name: one["value"] for name, one in journal.log("R", metrics=metrics)["values"].items()} == metrics

    check()
    before = [event["values"] for event in wf.events()]
    wf.drop_cache()
    assert [event["values"] for event in wf.events()] == before


@given(st.lists(st.sampled_from([*"01.,;:=-+e%k →±()[]{}'\"\n a萬", "CI", "nan", " to "]), max_size=40).map("".join))
def test_any_text_is_read_without_failing_and_gives_only_finite_numbers(text):
    assert all(math.isfinite(value["value"]) for value in read_values(text).values())
    assert all(isinstance(other, str) for other in read_metrics(text)[1])


SETTINGS = st.recursive(
    st.none() | st.booleans() | FINITE | NAMES, lambda inner: st.lists(inner, max_size=3), max_leaves=4
)


@given(st.dictionaries(NAMES, SETTINGS, max_size=4))
def test_parameters_read_back(params):
    assert repr(read_params(write_params(params))) == repr(params)


def test_numbers_of_other_libraries_are_numbers(wf):
    np, pd = pytest.importorskip("numpy"), pytest.importorskip("pandas")
    journal = Journal(wf.root, model="human")
    given = {"a": np.float32(0.9), "b": np.int64(3), "c": np.array(0.25), "d": Fraction(1, 4), "e": Decimal("0.5")}
    event = journal.log(
        "R", metrics={**given, "ok": True, "test": {"f1": 0.7}}, params={"C": np.float64(10), "k": (1, 2)}
    )
    expected = {"a": 0.9, "b": 3, "c": 0.25, "d": 0.25, "e": 0.5, "test.f1": 0.7}
    assert {name: one["value"] for name, one in event["values"].items()} == expected
    assert event["params"] == {"C": 10.0, "k": [1, 2]}
    assert journal.log("S", metrics=pd.Series({"f1": 1 / 3}))["values"] == {"f1": number(1 / 3)}


def test_log_says_how_it_read_the_numbers_and_keeps_nan_as_text(wf):
    told = wf("log", "R", "--metrics", "users 900 → 1.2k; loss nan; rows 1.250 → 980")
    assert "Numbers: users = 900 → 1200\n" in told
    assert "loss nan; rows 1.250 → 980" in told
    assert wf.events()[0]["metrics"] == "users 900 → 1.2k; loss nan; rows 1.250 → 980"


def test_numbers_are_rounded_only_where_shown_and_stay_apart(wf):
    wf("log", "R", "--metrics", "a 0.958041958041958; b 0.958049958041958")
    assert "a 0.95804; b 0.95805" in wf("brief")
    assert "0.958041958041958" in wf("show", "1")
    assert [rounded(one) for one in (0.99996, 123456.789, 2.5e-7, 10**20)] == [
        "0.99996",
        "123457",
        "2.5e-07",
        str(10**20),
    ]
    assert with_short_numbers("0.75 → 0.75000123") == "0.75 → 0.750001"
    assert digits_apart([0.1 + 0.2, 0.3]) == 4


def test_parameters_and_the_commit_are_readable_in_the_journal(repo):
    repo.git("config", "core.logAllRefUpdates", "false")
    repo.git("switch", "-qc", "try/a")
    for params in ("lr=1e-3,opt=adam,v=3.10,layers=64,32,db_password=rain", "lr=2"):
        repo.commit()
        event = repo.json("log", "R", "--params", params)["event"]
        assert event["commit"] == repo.git("rev-parse", "HEAD").stdout.strip()
    expected = {"lr": 0.001, "opt": "adam", "v": "3.10", "layers": "64,32", "db_password": "[MASKED]"}
    assert repo.events()[0]["params"] == expected
    text = b"".join(repo.files().values()).decode()
    assert f"**Parameters**: lr=2\n**Commit**: {event['commit']}\n" in text
    assert "NAME=VALUE" in repo.refuses("log", "R", "--params", "fast")
    assert "twice" in repo.refuses("log", "R", "--params", "a=1,a=2")


def test_history_that_is_logged_later_does_not_get_the_present_commit(repo):
    past, stated = repo.log_many([{"title": "A", "time": "2020-01-02T03:04"}, {"title": "B", "commit": "abcdef12"}])
    assert (past["commit"], stated["commit"]) == (None, "abcdef12")


def test_typed_events_have_values_and_keep_their_own_notes_under_our_labels(wf):
    lines = ["Params: lr=0.1; depth=3", "Metrics: acc 91.2%", "**Command**: see the wiki", "**Commit**: not yet"]
    wf.append("JOURNAL.md", "\n### [2027-01-02 09:00] Event #1 — Typed\n\n" + "\n".join(lines) + "\n")
    [event] = wf.events()
    assert (event["params"], event["values"]) == ({"lr": 0.1, "depth": 3}, {"acc": number(91.2, "%")})
    assert (event["command"], event["commit"], event["body"]) == (None, None, "\n".join(lines[2:]))


def test_a_notebook_hears_nothing_of_the_model(wf, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert Journal(wf.root).log("R")["model"] == "unknown"
