"""The report's trends and its table of runs."""

import re
from unittest.mock import ANY

import pytest
from playwright.sync_api import expect

from report_support import REPORT, page_data, tab


def measured(wf, *metrics):
    wf.log_many({"title": "Measured", "metrics": text} for text in metrics)


def strokes(page):
    """The heights that each unbroken piece of the line passes, from 0 at the top."""
    pieces = page.locator(".plot path").get_attribute("d").split("M")[1:]
    return [[float(height) for height in re.findall(r" ([\d.]+)", piece)] for piece in pieces]


def test_trends_are_rounded_and_hold_no_sweep(wf):
    wf.log_many({"title": "Fit", "params": {"depth": depth}, "metrics": {"skill": depth / 7}} for depth in (1, 2, 3))
    texts = ("Skill 0.812341234", "skill 0.812311234", "skill 0.9 (95% CI 0.8–0.95)")
    wf.log_many({"title": "Checked", "metrics": text} for text in texts)
    wf("report")
    [trend] = page_data(wf)["trends"]
    assert trend["readings"] == [["4", [0.81234]], ["5", [0.81231]], ["6", [0.9], ANY]]


def test_a_trend_joins_only_values_in_force_of_one_label_and_unit(wf, visit):
    metrics = ("latency 900 ms → 400 ms", "latency 2 s; size 3 MB", "latency 1 ms", "Latency 250 ms", "wait 7 ms")
    wf.log_many([{"title": text, "metrics": text} for text in metrics])
    wf("retract", "3")
    page = visit("trends")
    expect(page.locator(".trend h2")).to_have_text(["latency"])
    page.get_by_text("3 values").click()
    expect(page.locator(".trend b")).to_have_text(["900 ms", "400 ms", "250 ms"])
    page.locator(".dot").last.click()
    expect(page.locator("#detail-ref")).to_have_text("Event #4")


@pytest.mark.parametrize("fall", ["2000 ms → 500 ms", "2 s → 500 ms"])
def test_a_fall_is_never_drawn_as_a_rise(wf, visit, fall):
    measured(wf, "latency 100 ms", f"latency {fall}")
    page = visit("trends")
    alone, fallen = strokes(page)
    assert len(alone) == 1 and fallen == sorted(fallen)
    expect(page.locator(".trend")).to_contain_text("was 2,000 ms" if "2000" in fall else "#2 recorded 2 s → 500 ms")
    expect(page.locator(".trend")).not_to_contain_text("was 100")


def test_a_change_that_starts_from_the_last_value_carries_the_line_on(wf, visit):
    measured(wf, "latency 900 ms → 400 ms", "latency 400 ms → 250 ms")
    assert list(map(len, strokes(visit("trends")))) == [3]


@pytest.mark.parametrize("values", [(0.9612, 0.9618), (1_000_001, 1_000_004), (-3, -2.5), (2e-9, 3e-9)])
def test_the_axis_fits_the_values(wf, visit, values):
    measured(wf, *(f"skill {value}" for value in values))
    page = visit("trends")
    [[first, last]], levels = strokes(page), page.locator(".level span").all_inner_texts()
    assert first - last > 50
    assert len(set(levels)) == len(levels) > 2


@pytest.mark.parametrize("count", [60, 900])
def test_any_point_of_a_long_trend_opens_by_pointer_or_keys(wf, visit, count):
    measured(wf, *(f"loss {9 if number == 30 else 1}" for number in range(1, count + 1)))
    page = visit("trends")
    box = page.locator(".plot").bounding_box()
    page.mouse.click(box["x"] + box["width"] * 29 / (count - 1) + 4, box["y"] + 12)
    expect(page.locator("#detail-ref")).to_have_text("Event #30")
    page.keyboard.press("Escape")
    page.locator(".picker").focus()
    for key in ("Home", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail-ref")).to_have_text("Event #2")


def test_a_trend_marks_a_value_that_may_no_longer_hold(wf, visit):
    wf.write("rain.csv", "1")
    wf.log_many(
        [{"title": "A", "metrics": "skill 0.5"}, {"title": "B", "metrics": "skill 0.7 ± 0.1", "artifacts": "rain.csv"}]
    )
    wf.write("rain.csv", "22")
    page = visit("trends")
    expect(page.locator(".trend .big")).to_contain_text("files changed since")
    expect(page.locator(".trend")).to_contain_text("0.7 ± 0.1")
    expect(page.locator(".dot.warn")).to_have_count(1)


@pytest.fixture
def sweep(wf):
    """#2 and #5 are one setting, #4 failed, and #6 took its time in another unit."""
    runs = [(2, 1, "0.61", "90 s"), (10, 1, "0.80", "7 s"), (4, 1, "0.7", "100 s"), (8, 1, "0.99", "1 s")]
    runs += [(10, 2, "0.82", "9 s"), (16, 1, "0.5", "2 min")]
    wf.log_many(
        {
            "title": "Fit",
            "params": {"depth": depth, "seed": seed},
            "metrics": f"skill {skill}; time {time}",
            "verdict": "FAIL" if depth == 8 else None,
        }
        for depth, seed, skill, time in runs
    )
    return wf


def lists(page, *runs):
    expect(page.locator("tbody td:first-child")).to_have_text(list(runs))


@pytest.mark.parametrize("ranking", [(), ("--max", "skill"), ("--min", "time")])
def test_the_table_of_runs_is_that_of_compare(sweep, visit, ranking):
    table, _, conclusion = sweep("compare", *ranking).partition("\n\n")
    page = visit("runs")
    shown = [sorted(set(row.split()) - {"best", "Remarks"}) for row in page.locator("tr").all_inner_texts()]
    assert shown == [sorted(set(line.split())) for line in table.splitlines()]
    expect(page.locator("tr.best")).to_have_count(len(ranking) // 2)
    for line in conclusion.splitlines() if ranking else ["None is called best"]:
        expect(page.locator(".conclusion")).to_contain_text(line.strip())


def test_runs_sort_by_their_numbers_and_the_best_stays_the_best(sweep, visit):
    sweep("compare", "--max", "skill")
    page, best = visit("runs"), "#5 #2 best"
    page.get_by_role("button", name="depth").click()
    lists(page, "#1", "#3", "#4", best, "#6")
    page.get_by_role("button", name="time").click()
    lists(page, best, "#1", "#3", "#6", "#4")
    page.keyboard.press("Enter")
    page.reload()
    lists(page, "#3", "#1", best, "#6", "#4")
    expect(page.locator("[aria-sort=descending]")).to_have_text("time")
    page.go_back()
    lists(page, best, "#1", "#3", "#6", "#4")
    page.fill("#q", "depth=4")
    lists(page, "#3")
    expect(page.locator("tr.best")).to_have_count(0)
    expect(page.locator(".conclusion")).to_contain_text("also those that the filters hide")
    page.get_by_role("link", name="#3").click()
    expect(page.locator("dialog")).to_contain_text("depth=4")


def test_each_sweep_has_its_own_table_and_best(sweep, visit):
    sweep.log_many({"title": "Blur", "params": {"width": width}, "metrics": {"skill": width / 10}} for width in (1, 3))
    sweep("compare", "--max", "skill")
    page = visit("runs")
    page.select_option("#sweep", "width · Phase 1")
    tab(page, "Timeline")
    tab(page, "Runs")
    lists(page, "#8 best", "#7")
    expect(page.locator("th")).to_have_text(["Run", "width", "skill"])


def test_events_that_share_no_number_make_no_table(wf):
    measured(wf, "size 3 MB", "wait 7 ms")
    wf("report")
    assert page_data(wf)["runs"] == []
    measured(wf, "Size 2 MB")
    wf("report")
    assert page_data(wf)["runs"][0]["refs"] == [["1"], ["2"], ["3"]]


def test_a_typed_secret_reaches_no_cell_of_the_table(wf):
    token = "ghp_" + "a1" * 18
    for number in (1, 2):
        fields = f"**Parameters**: password=hunter{number}hunter, key={token}{number}\n**Metrics**: skill 0.{number}"
        wf.append(
            "JOURNAL.md",
            f"\n### [2027-01-02 09:4{number}] Event #{number} — Fit of twenty letters {token}\n\n{fields}\n",
        )
    wf("compare", "--max", "skill")
    wf("report")
    assert page_data(wf)["runs"][0]["refs"] == [["2"], ["1"]]
    assert not re.search("ghp_|hunter", wf.read(REPORT))
