"""The report, as a reader meets it in headless Chromium."""

import base64
import json
import os
import re
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

from report_support import REPORT, page_data, picture, shows
from support import REPOSITORY
from workflow_journal.core.text import language
from workflow_journal.features.report import contents, gallery
from workflow_journal.frontends.cli import main


def embedded(wf):
    pictures = page_data(wf)["pictures"]
    return {one["path"]: base64.b64decode(one["url"].partition(",")[2]) if "url" in one else None for one in pictures}


def test_it_replaces_only_a_report_of_ours(wf):
    assert wf.json("report")["path"] == str(wf.root / REPORT)
    wf("log", "Later news")
    wf.write(REPORT, "\ufeff" + wf.read(REPORT).replace("\n", "\r\n"))
    wf("report")
    assert "Later news" in wf.read(REPORT)

    wf.write("index.html", "<!doctype html>\n<p>Mine</p>")
    assert "not a report of ours" in wf.refuses("report", "-o", "index.html")
    wf.write(REPORT, "<p>Also mine</p>")
    assert "not a report of ours" in wf.refuses("report")
    for output in ("JOURNAL.md", "", "_ppt_workspace"):
        assert ".html" in wf.refuses("report", "-o", output)
    assert wf("report", "-o", "報告/週報.HTML") == "Wrote 報告/週報.HTML\n"
    assert "not saved" in wf.run("report", "-o", "index.html/report.html", exits=1).stderr


def test_the_overview_and_the_board_show_where_the_project_stands(wf, visit):
    said = {"goal": "Forecast rain", "rule": "Keep raw data", "blocker": "No key yet", "criterion": "No gaps"}
    for kind, text in said.items():
        wf(kind, text)
    wf("task", "done", "T1")
    wf("task", "add", "Plot it", "--after", "T2")
    page = visit()
    for text in (*said.values(), "Phase 1", "No events yet."):
        expect(page.locator("main")).to_contain_text(text)
    page.get_by_role("link", name="Tasks", exact=True).click()
    expect(page.locator(".done .ref")).to_have_text(["T1"])
    expect(page.locator(".todo li").last).to_contain_text("after T2")
    page.fill("#q", "plot")
    expect(page.locator(".board .ref")).to_have_text(["T3"])


def test_a_tick_that_a_later_reading_does_not_bear_out_is_in_doubt(wf, visit):
    wf("criterion", "recall ≥ 0.97")
    wf("criterion", "--met", "1")
    wf("log", "A fair split", "--metrics", "recall 0.962")
    expect(visit().locator("li.warn")).to_have_text("recall ≥ 0.97 (ticked, but the latest recall is 0.962)")


def test_a_script_tag_stays_text(wf, visit):
    text = "<!--<script></script><script>document.title='ran'</script><img src=x onerror=alert(1)> {{ 7*7 }} &amp;"
    fields = dict.fromkeys(("title", "phenomenon", "cause", "action", "verify", "metrics"), text)
    wf.log_many([{**fields, "slides": [text], "tags": ["<b>", "__proto__"], "artifacts": ['"><i>.txt']}])
    wf("goal", text)
    wf("task", "add", text)
    page = visit()
    expect(page.locator("h1")).to_have_text(text)
    page.get_by_role("link", name="Tasks", exact=True).click()
    expect(page.locator(".board p").filter(has_text=text)).to_have_count(1)
    page.get_by_role("link", name="Timeline").click()
    page.fill("#q", "<script> alert(1")
    page.locator(".event").click()
    expect(page.locator("dd").filter(has_text=text)).to_have_count(5)
    assert page.title() == "rain · Journal"
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy


def test_filters_and_search_combine(wf, visit):
    wf.log_many(
        [
            {"title": "Blocked", "verdict": "FAIL", "tags": ["AWS"], "artifacts": ["cloud/get.py"]},
            {"title": "下載完成", "cause": "網站封鎖雲端位址", "verdict": "PASS", "tags": ["aws", "資料"]},
        ]
    )
    wf("phase", "close")
    wf("log", "Plotted", "--verdict", "PASS", "--artifacts", "plot.py")
    page = visit("timeline")
    shows(page, "Plotted", "下載完成", "Blocked")
    page.select_option("#tag", "aws")
    shows(page, "下載完成", "Blocked")
    page.select_option("#verdict", "PASS")
    page.reload()
    shows(page, "下載完成")
    page.click("#clear")
    shows(page, "Plotted", "下載完成", "Blocked")
    page.select_option("#phase", "2")
    shows(page, "Plotted")
    page.select_option("#phase", "")
    page.fill("#file", "Cloud\\")
    shows(page, "Blocked")
    page.fill("#file", "")
    for words, titles in {
        "ＢＬＯＣＫ": ["Blocked"],
        "#3": ["Plotted"],
        "nothing": [],
        "雲端 封鎖": ["下載完成"],
    }.items():
        page.fill("#q", words)
        shows(page, *titles)
    expect(page.locator("mark")).to_have_text(["封鎖", "雲端"])


def test_the_keyboard_reaches_every_event_of_a_long_journal(wf, visit):
    wf.log_many([{"title": f"Run {number}"} for number in range(1, 61)])
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("run")
    expect(page.locator("#count")).to_have_text("60 events")
    expect(page.locator(".event")).to_have_count(50)
    for key in ("Enter", *"j" * 51, "k", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail-title")).to_have_text("Run 10")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#detail-title")).to_have_text("Run 9")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    expect(page.locator(".event:focus strong")).to_have_text("Run 10")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_contain_text("Run 9")
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()


def test_an_event_shows_its_corrections_stale_files_and_pictures(wf, visit):
    wf.write("rain.csv", "1")
    wf.write("圖/rain.png", picture())
    wf("log", "First guess")
    wf("log", "Second look", "--supersedes", "1", "--artifacts", "rain.csv,圖/rain.png,gone.png")
    wf("log", "Mistake")
    wf("retract", "3", "Wrong input")
    wf.write("rain.csv", "22")
    page = visit("timeline?verdict=stale&event=1")
    shows(page, "Second look")
    page.locator(".notice", has_text="Corrected by").get_by_role("link").click()
    expect(page.locator(".notice")).to_contain_text(["#1 First guess", "Changed since: rain.csv"])
    expect(page.locator(".file", has_text="gone.png")).to_contain_text("picture left out")
    expect(page.locator("figure img")).to_have_js_property("naturalWidth", 40)
    expect(visit("timeline?event=3", build=False).locator(".notice")).to_contain_text("retracted. Wrong input")


def test_each_event_shows_its_picture_as_it_was_logged(wf, visit):
    for width in (30, 40, 50):
        wf.write("rain.png", picture((width, 20)))
        wf("log", f"Drawn {width} wide", "--artifacts", "rain.png")
        if width == 30:
            shutil.rmtree(wf.root / ".workflow_cache")
    assert "event #1: left out the picture rain.png: it has changed" in wf.run("report").stderr
    page = visit("timeline?verdict=stale&event=1", build=False)
    shows(page, "Drawn 40 wide", "Drawn 30 wide")
    expect(page.locator(".file")).to_contain_text("neither kept here nor in git")
    expect(page.locator("figure")).to_have_count(0)
    for ref, width in (("2", 40), ("3", 50)):
        page = visit(f"timeline?event={ref}", build=False)
        expect(page.locator("figure img")).to_have_js_property("naturalWidth", width)
        expect(page.locator("figcaption .badge")).to_have_count(int(ref == "2"))


def test_a_run_shows_how_it_was_made(wf, visit):
    wf.write("rain.csv", "1")
    run = {"params": {"lr": 0.1}, "metrics": {"skill": 2 / 3}, "command": ["python", "fit.py"], "inputs": ["rain.csv"]}
    seen = {"commit": "0123abc", "execution": {"seconds": 2.5, "exit_code": 0, "dirty": True}}
    wf.log_many([{"title": "One"}, {"title": "Two"}, {"title": "Fit", "supersedes": "1,2", **run, **seen}])
    page = visit("timeline?q=0123abc&event=3")
    expect(page.locator(".metric")).to_have_text(["skill 0.6667"])
    expect(page.locator(".notice")).to_have_text("Supersedes #1 One, #2 Two")
    told = [f"skill {2 / 3}", "lr=0.1", "python fit.py", "exit code 0 after 2.5 s", "rain.csv", "0123abc (dirty"]
    expect(page.locator("dd")).to_contain_text(told)


def test_a_dead_end_needs_no_attention(wf, visit):
    wf.log_many([{"title": title, "verdict": "FAIL"} for title in ("Radar did not help", "Gauge is down")])
    wf("dead-end", "1", "Too coarse")
    expect(visit().locator(".card", has_text="What needs attention").locator("li")).to_have_text(
        ["#2 Gauge is down FAIL"]
    )
    detail = visit("timeline?event=1", build=False).locator("dialog")
    expect(detail.locator(".badge")).to_have_text(["FAIL", "tried, no gain"])
    expect(detail.locator(".notice")).to_contain_text("Too coarse")


def test_secrets_and_files_from_outside_stay_out(wf):
    token, exif = "ghp_" + "a1" * 18, Image.Exif()
    exif[270] = "taken at home"
    wf.write("photo.jpg", picture(kind="JPEG", exif=exif))
    wf.write("../outside.png", picture())
    wf.write(".env", "PASSWORD=hunter2")
    wf.write("broken.png", picture()[:200])
    unusable = ["../outside.png", "broken.png"]
    if os.name != "nt":
        (wf.root / "out.png").symlink_to(wf.root.parent / "outside.png")
        (wf.root / "env.png").symlink_to(wf.root / ".env")
        unusable += ["out.png", "env.png"]
    wf("log", "Pictures", "--artifacts", ",".join(["photo.jpg", ".env", *unusable]))
    wf.append("JOURNAL.md", f"\n### [2027-01-02 09:45] Event #2 — Typed\n\n**Cause**: it was {token}\n")
    notices = wf.run("report").stderr
    pictures = embedded(wf)
    assert b"taken at home" not in pictures.pop("photo.jpg")
    assert pictures == dict.fromkeys(unusable)
    assert all(path in notices for path in unusable)
    assert "it was [MASKED]" in wf.read(REPORT)
    assert not any(private in wf.read(REPORT) for private in (token, "hunter2", str(wf.root)))


def test_the_newest_pictures_get_the_budget(wf, monkeypatch, capfd):
    for name in ("old.png", "new.png"):
        wf.write(name, picture((200, 200)))
        wf("log", name, "--artifacts", name)
    wf("report")
    monkeypatch.setattr(gallery, "BUDGET_BYTES", 2 * len(embedded(wf)["new.png"]))
    assert main(["report", "-C", str(wf.root)]) == 0
    assert {path: bool(content) for path, content in embedded(wf).items()} == {"new.png": True, "old.png": False}
    assert "oldest 1" in capfd.readouterr().err


def test_sections_are_drawn_as_tables_and_gantt_charts(wf, visit, monkeypatch):
    rows = [["<b>lint</b>", {"text": tone, "tone": tone}, 0, None] for tone in ("good", "warn", "bad")]
    table = {"title": "Checks", "note": "Latest receipts", "columns": ["Name", "Result", "Exit", "Why"], "rows": rows}
    bars = [
        {"lane": "one", "label": "Fetch", "start": 0, "end": 2, "critical": True},
        {"lane": "two", "label": "Tidy", "start": 0, "end": 1, "critical": False},
        {"lane": "one", "label": "Fit", "start": 2, "end": 8, "critical": True},
    ]
    sections = (table, None, {"title": "Schedule", "note": "In hours", "bars": bars})
    monkeypatch.setattr(contents, "SECTIONS", [lambda project, state, one=one: one for one in sections])
    assert main(["report", "-C", str(wf.root)]) == 0
    page = visit(build=False)
    page.get_by_role("link", name="Checks").click()
    expect(page.locator(".heading")).to_contain_text("Latest receipts")
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(["<b>lint</b>", "good", "0", ""])
    assert len(set(page.locator("td .badge").evaluate_all("all => all.map(one => getComputedStyle(one).color)"))) == 3
    page.get_by_role("link", name="Schedule").click()
    expect(page.locator(".gantt h2")).to_have_text(["one", "two"])
    expect(page.locator(".track .accent")).to_have_count(2)
    fetch, fit, tidy = (bar.bounding_box() for bar in page.locator(".track i").all())
    assert fit["x"] == pytest.approx(fetch["x"] + fetch["width"], abs=1)
    assert fit["width"] == pytest.approx(6 * tidy["width"], abs=1)


def test_it_follows_dark_mode_and_fits_a_phone(wf, visit):
    long = "x" * 300
    wf.log_many([{"title": long, "cause": long, "metrics": "size 9 MB → 2 MB", "tags": [long[:60]], "verdict": "FAIL"}])
    wf("log", long, "--params", f"path={long}", "--metrics", "size 3 MB")
    wf("task", "add", long)
    page = visit(viewport={"width": 340, "height": 700}, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 20, 23)")
    page.get_by_role("button", name="Dark mode").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 247, 246)")
    for view in ("Tasks", "Runs", "Trends", "Timeline", "Overview"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator("[aria-current]")).to_have_text(view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.locator(".event").last.click()
    expect(page.locator("dialog")).to_be_visible()
    assert page.locator("article").evaluate("sheet => sheet.scrollWidth") <= 340


def test_labels_are_in_the_language_of_the_workspace(folder, visit):
    folder("init", "--flat", "--lang", "zh-TW")
    folder("log", "下載完成", "--cause", "網站封鎖")
    page = visit("timeline?event=1")
    expect(page.locator("html")).to_have_attribute("lang", "zh-TW")
    expect(page.locator("dt")).to_have_text(["原因"])
    expect(page.locator("#detail-ref")).to_have_text("事件 #1")


def test_every_label_of_the_page_has_its_chinese():
    source = "".join(path.read_text(encoding="utf-8") for path in (REPOSITORY / "templates/report").iterdir())
    labels = {phrase for _, phrase in re.findall(r"""\bsay\((["'])(.+?)\1""", source)}
    tables = (json.loads(path.read_bytes()) for path in (REPOSITORY / "templates/languages/zh-TW").iterdir())
    assert "Timeline" in labels
    assert labels.difference(*tables) == set()


def test_the_page_holds_the_phrases_of_its_scripts_and_no_others(folder):
    folder("init", "--flat", "--lang", "zh-TW")
    folder("report")
    scripts = "".join(path.read_text(encoding="utf-8") for path in (REPOSITORY / "templates/report").glob("*.js"))
    said = re.findall(r"(?<!function )\bsay\((.)(.+?)\1", scripts)
    assert {quote for quote, _ in said} == {'"'}, "the page finds a phrase only as a literal in double quotes"
    phrases, chinese = page_data(folder)["phrases"], language("zh-TW")
    assert phrases == {english: chinese(english) for _, english in said if chinese(english) != english}
    assert phrases["Phase {number}"] == "階段 {number}"
