import pytest


def test_the_brief_tells_a_newcomer_what_to_do(wf):
    for call in (["goal", "Forecast rain"], ["rule", "Keep raw/"], ["blocker", "No key"], ["task", "start", "T1"]):
        wf(*call)
    wf.log_many([{"title": f"Step {n}", "verdict": "FAIL", "cause": "bad clock"} for n in range(1, 5)])
    lines = wf("brief").splitlines()
    assert lines[:4] == ["rain · Phase 1 — Bootstrap", "Goal: Forecast rain", "Rule: Keep raw/", "Blocker: No key"]
    assert (lines[4][:9], lines[5][:8]) == ("Doing: T1", "Next: T2")
    assert lines[6:9] == [f"#{n} FAIL Step {n} — bad clock" for n in (4, 3, 2)]


@pytest.mark.parametrize("word", ["雨量🌧", "rainfall "])
def test_the_brief_keeps_its_budget_and_the_first_of_each_kind(wf, word):
    long = word * 200
    wf("goal", "G" + long)
    wf.append("PROJECT_STATE.md", "\n## Rules\n" + "".join(f"- R{n}{long}\n" for n in range(30)))
    wf.append("TASKS.md", "\n## Doing\n" + "".join(f"- [ ] D{n}{long}\n" for n in range(30)))
    wf.log_many([{"title": f"E{n}{long}", "cause": long * 50} for n in range(5)])
    brief = wf("brief")
    assert 800 < len(brief.encode()) <= 1000
    assert all(start in brief for start in ("Goal: G", "Rule: R0", "D0", "#5 E4", "rule (+2", "task list (+"))
    assert len(wf("brief", "--json").encode()) <= 10_000


def test_search_finds_chinese_words_inside_sentences_and_ranks_titles_first(wf):
    wf.log_many(
        [
            {"title": "Nightly job", "cause": "the cache expired", "action": "把快取時間改成一天"},
            {"title": "Caches grow", "cause": "沒有清除S3上的舊檔"},
            {"title": "取快遞"},
        ]
    )
    wf("phase", "close")

    def found(*words):
        return [event["number"] for event in wf.json("search", *words)["events"]]

    assert found("快取") == found("時間改成") == found("天") == found("為什麼要改快取的時間？") == [1]
    assert found("cache") == [2, 1]
    assert found("s3") == found("why do the caches grow?")[:1] == found('"S3" OR (') == [2]
    assert "Cause: the cache expired\n  Action: 把快取" in wf("search", "nightly")
    assert wf.json("search", "acceptance")["notes"][0]["ref"] == "T1"


def test_why_and_the_filters(wf):
    wf.log_many(
        [
            {"title": "A", "artifacts": ["src\\clean.py"], "tags": ["x", "y"], "time": "2026-01-01T10:00"},
            {"title": "B", "artifacts": [str(wf.root / "src/clean.py")], "tags": ["x"], "verdict": "fail"},
            {"title": "C", "artifacts": ["src/unclean.py"]},
        ]
    )

    def found(*call):
        return "".join(event["title"] for event in wf.json(*call)["events"])

    assert found("why", "./src/clean.py") == found("why", "Clean.py") == "BA"
    assert found("events", "--file", "src") == "ABC"
    assert found("events", "--tag", "#X,y") == "A"
    assert found("events", "--verdict", "FAIL") == "B"
    assert found("events", "--since", "2026/1/2") == "BC"
    assert found("events", "--phase", "2") == ""


def test_lists_are_bounded_and_say_so(wf):
    wf.log_many([{"title": f"雨 {n} " + "x" * 80, "cause": "y" * (20_000 if n == 300 else 9)} for n in range(1, 301)])
    for call in (["events"], ["events", "--json"], ["search", "雨"], ["search", "雨", "--json"]):
        assert len(wf(*call).encode()) < 10_000
    listed = wf("events").splitlines()
    assert "earlier left out; add --all" in listed[0]
    assert listed[-1].startswith("#300 ")
    assert wf.json("events")["events"][-1]["clipped"]
    assert len(wf.events()) == 300
