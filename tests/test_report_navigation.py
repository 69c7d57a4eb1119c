"""Getting about in the report: Back, search, links and the period."""

from datetime import date, datetime, timedelta

import pytest
from playwright.sync_api import expect

from gated import BROKEN, copied_ticket
from report_support import REPORT, numbered, page_data, printed_text, shows, tab
from support import holders
from workflow_journal import Journal, WorkflowError


def place(page):
    return page.url.partition("#")[2]


def test_each_back_undoes_one_step(wf, visit):
    wf.log_many(numbered(3, tags="fit"))
    page = visit("overview")
    steps = [
        lambda: page.type("#q", "stepp") or page.keyboard.press("Backspace"),
        lambda: page.select_option("#tag", "fit"),
        lambda: page.locator(".event").first.click(),
        lambda: page.keyboard.press("ArrowLeft"),
        lambda: page.keyboard.press("Escape"),
        lambda: page.fill("#q", "2"),
        lambda: page.fill("#q", "nothing"),
        lambda: tab(page, "Tasks"),
        lambda: page.click("#clear"),
    ]

    def seen():
        return (
            place(page),
            page.input_value("#q"),
            page.inner_text("main"),
            page.locator("dialog[open]").all_inner_texts(),
        )

    states = [seen()]
    for step in steps:
        step()
        assert seen() != states[-1]
        states.append(seen())
    for state in states[-2::-1]:
        page.go_back()
        assert seen() == state
    for state in states[1:]:
        page.go_forward()
        assert seen() == state


def test_back_and_a_reload_return_to_the_reader_s_place(wf, visit):
    wf.log_many(numbered(160, tags="fit"))
    page = visit("timeline?q=step")
    page.get_by_role("button", name="Show more").click()
    row = page.locator(".event").nth(80)
    row.focus()
    top = row.bounding_box()["y"]
    page.keyboard.press("Enter")
    page.locator("dialog .chip").click()
    expect(page.locator(".event")).to_have_count(50)
    page.go_back()
    expect(page.locator("#detail-title")).to_have_text("Step 80")
    for move in (page.go_back, page.reload):
        move()
        expect(row).to_be_focused()
        assert (row.bounding_box()["y"], page.input_value("#q")) == (top, "step")


def test_filters_and_the_theme_last_across_views_and_reloads(wf, visit):
    wf.log_many([{"title": "Kept", "tags": "fit"}, {"title": "Kept out"}])
    page = visit("timeline?q=kept&tag=fit")
    page.get_by_role("button", name="Dark mode").click()
    for view in ("Overview", "Trends", "Tasks"):
        tab(page, view)
        page.reload()
    expect(page.locator("#count")).to_have_text("0 of 2")
    tab(page, "Timeline")
    shows(page, "Kept")
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 20, 23)")


def test_it_works_where_the_browser_refuses_storage(wf, visit):
    page = visit()
    page.add_init_script(
        "for (const name of ['localStorage', 'sessionStorage'])"
        " Object.defineProperty(window, name, { get() { throw new DOMException('no', 'SecurityError'); } })"
    )
    page.reload()
    page.get_by_role("button", name="Dark mode").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 20, 23)")


def test_the_first_event_is_one_step_away_and_a_number_finds_its_event(wf, visit):
    wf.log_many([*numbered(429), {"title": "Redone", "cause": "See #42."}])
    page = visit("timeline")
    page.get_by_role("button", name="Show all").click()
    expect(page.locator(".event strong").last).to_have_text("Step 1")
    page.select_option("#order", "oldest")
    expect(page.locator(".event strong").first).to_have_text("Step 1")
    page.select_option("#order", "")
    for words in ("#42", "＃４２"):
        page.fill("#q", words)
        shows(page, "Step 42", "Redone")
    page.fill("#q", "42")
    expect(page.locator(".event strong").first).to_have_text("Step 42")


def test_search_finds_authors_dates_and_what_is_no_event(wf, visit):
    wf.log_many([{"title": "Early", "author": "林美", "time": "2026-03-05T09:45+08:00"}, {"title": "Late"}])
    for kind in ("blocker", "rule", "question", "note", "criterion", "goal"):
        wf(kind, f"Radar {kind}")
    wf("task", "add", "Radar task")
    page = visit()
    for words in ("林美", "2026-03-05", "2026/3/5", "2026年3月5日", "2026-03"):
        page.fill("#q", words)
        shows(page, "Early")
        expect(page.locator(".event mark")).to_have_count(1)
    page.fill("#q", "radar")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".hits li")).to_have_count(7)
    page.fill("#q", "radar task")
    for _ in range(2):
        page.keyboard.press("Enter")
    expect(page.locator("#detail-ref")).to_have_text("Task T3")


def test_search_and_links_reach_into_sub_projects(wf, visit):
    wf("init", "etl")
    wf("log", "Timeout policy")
    wf("log", "-C", "etl", "Loader timeout", "--task", "T1")
    wf("log", "-C", "etl", "Faster disk", "--supersedes", "1")
    for text in ("No key", "Timeout unknown"):
        wf("blocker", "-C", "etl", text)
    wf("task", "edit", "T1", "--after", "etl/T1")
    page = visit("timeline")
    shows(page, "Timeout policy")
    page.fill("#q", "timeout")
    expect(page.locator(".event .ref")).to_have_text(["#1", "etl#1"])
    expect(page.locator(".hits li").first).to_have_text("etl · BlockerTimeout unknown")
    page.fill("#q", "")
    tab(page, "Sub-projects")
    page.get_by_role("link", name="etl").click()
    shows(page, "Faster disk", "Loader timeout")
    tab(page, "Tasks")
    page.get_by_role("link", name="etl/T1").click()
    page.get_by_role("link", name="etl#1 Loader timeout").click()
    expect(page.locator("dialog .notice")).to_have_text("Corrected by etl#2 Faster disk")


def test_a_sub_project_that_cannot_be_read_is_not_passed_off_as_searched(wf, visit):
    wf("init", "etl")
    wf("projects")
    wf.edit("etl/etl_workflow/JOURNAL.md", '"format": ', '"format": 9')
    assert "etl could not be read" in wf.run("report").stderr
    for view in ("timeline?q=timeout", "section-1"):
        expect(visit(view, build=False).locator("#view")).to_contain_text("etl could not be read")


def test_redact_takes_a_sub_project_s_text_out_of_the_report_above_it(wf, visit):
    wf("init", "etl")
    wf("log", "-C", "etl", "Login", "--cause", "It was swordfish")
    wf("report")
    assert "report.html" in wf("redact", "-C", "etl", "swordfish", exits=None)
    wf("redact", "swordfish")
    assert holders(wf, "swordfish") == []
    expect(visit("timeline?event=etl%231", build=False).locator("dd")).to_have_text("It was [REDACTED]")


@pytest.mark.parametrize("x", [30, 900], ids=["beside the sheet", "under the sheet"])
def test_a_double_click_is_one_click(wf, visit, x):
    wf.log_many(numbered(4, tags="fit"))
    page = visit("timeline")
    page.locator(".event").first.dblclick(position={"x": x, "y": 20}, delay=30)
    expect(page.locator("#detail-title")).to_have_text("Step 4")
    page.dblclick("#earlier")
    expect(page.locator("#detail-title")).to_have_text("Step 2")
    page.set_viewport_size({"width": 1000, "height": 700})  # The theme's button is now under the one that closes.
    page.dblclick("#close", delay=30)
    expect(page.locator("#theme")).to_have_attribute("aria-pressed", "false")
    assert place(page) == "timeline"


def test_a_task_that_failed_gates_blocked_is_a_blocker_as_in_the_brief(tmp_path_factory, folder, visit):
    ticket = copied_ticket(tmp_path_factory, folder)
    ticket.write("src/rain.py", BROKEN)
    ticket("verify", exits=1)
    for _ in range(4):
        ticket("gate", "impl", exits=1)
    [blocker] = ticket.json("brief")["blockers"]
    page = visit()
    expect(page.locator(".card", has_text="Blockers").locator("li")).to_have_text([blocker])
    expect(page.locator(".tile", has_text="Tasks done").locator(".legend")).to_have_text("1 blocked")
    page.get_by_role("link", name="T3", exact=True).click()
    expect(page.locator("dialog")).to_contain_text("It waits for a person: 3 rounds of fixes failed")
    page.keyboard.press("Escape")
    tab(page, "Tasks")
    expect(page.locator(".blocked .ref")).to_have_text(["T3"])
    expect(page.locator(".doing li")).to_have_count(0)


def test_an_expired_claim_is_marked(repo, visit):
    repo("task", "next", "--claim", "--as", "Kai", "--lease", "0.01s")
    expect(visit("tasks").locator(".doing li")).to_contain_text("lease expired")


def test_dependencies_are_links_both_ways_even_past_a_search(wf, visit):
    wf("task", "add", "Fetch")
    wf("task", "add", "Plot", "--after", "T3")
    page = visit("tasks?q=plot")
    page.get_by_role("link", name="T3").click()
    expect(page.locator("#detail-title")).to_have_text("Fetch")
    page.get_by_role("link", name="T4 Plot").click()
    expect(page.locator("dd").first).to_have_text("T3 Fetch To do")


def test_a_time_keeps_the_zone_that_it_was_written_in(wf, visit):
    wf.log_many({"title": "Seen", "time": f"2026-03-05T23:45{zone}"} for zone in ("+08:00", "-03:30", "Z"))
    wf.append("JOURNAL.md", "\n### [2026-03-05 23:45] Event #4 — Typed\n")
    wf("report")
    for ref, zone in enumerate((" UTC+08:00", " UTC-03:30", " UTC", ""), 1):
        page = visit(f"timeline?event={ref}", build=False, timezone_id="Europe/Berlin")
        expect(page.locator(".about")).to_contain_text(f"2026-03-05 23:45{zone} ·")
    expect(page.locator("footer")).to_contain_text("UTC")


@pytest.fixture
def fortnight(wf):
    """#4 and #5 are of the last week."""
    old = {"time": (datetime.now() - timedelta(14)).isoformat()}
    wf.log_many(
        [
            {"title": "Old guess", "task": "T1", "metrics": "skill 0.1", **old},
            {"title": "Old failure", "verdict": "FAIL", **old},
            {"title": "Old fit", "params": {"depth": 1}, "metrics": "skill 0.9", **old},
            {"title": "New fit", "params": {"depth": 2}, "metrics": "skill 0.2"},
            {"title": "New look", "supersedes": "1", "task": "T1", "metrics": "skill 0.4 → 0.5"},
        ]
    )
    wf.append("JOURNAL.md", "\n### Event #6 — Old and undated\n")
    return wf


def test_since_keeps_one_period_and_says_so_in_every_view(fortnight, visit):
    fortnight("report", "--since", "7d")
    assert "Old " not in fortnight.read(REPORT)
    said = f"This report holds only the events since {date.today() - timedelta(7)}."
    page = visit(build=False)
    expect(page.locator(".card", has_text="What needs attention")).to_contain_text("that still stand: 1")
    for view in ("Tasks", "Runs", "Trends", "Timeline"):
        tab(page, view)
        expect(page.locator("#period")).to_contain_text(f"{said} Events left out: 4. Of those, with no date: 1.")
    shows(page, "New look", "New fit")
    assert said in printed_text(page)
    data = page_data(fortnight)
    assert data["runs"][0]["refs"] == [["4"]]
    assert data["trends"][0]["readings"] == [["5", [0.4, 0.5]]], "#4 is a run of a sweep, though alone in the period"


def test_an_event_outside_the_period_is_said_to_be_so(fortnight, visit):
    fortnight("report", "--since", "本週")
    page = visit("timeline?event=5", build=False)
    expect(page.locator("dialog .notice")).to_have_text("Supersedes #1 (not in this report)")
    expect(page.locator("dialog .notice a")).to_have_count(0)
    for where in ("timeline?event=1", "timeline?q=%231"):
        expect(visit(where, build=False).get_by_text("#1 is not in this report, which holds only")).to_be_visible()
    expect(visit("tasks?task=T1", build=False).locator("dt")).to_contain_text(["Events since"])


def test_since_in_python_and_a_period_that_is_empty_or_unclear(fortnight, visit):
    journal = Journal(fortnight.root)
    assert journal.report(since=date(2999, 1, 1)) == str(fortnight.root / REPORT)
    expect(visit("timeline", build=False).locator(".empty")).to_have_text("No events since 2999-01-01.")
    assert "Old guess" in fortnight.read(journal.report(fortnight.root / "all.html"))
    assert "not clearly a date" in fortnight.refuses("report", "--since", "lately")
    with pytest.raises(WorkflowError, match="not clearly a date"):
        journal.report(since="lately")
