"""What the report puts on paper, read back from the PDF."""

import re

import pypdfium2
import pytest
from playwright.sync_api import expect

from report_support import numbered, picture, printed, printed_text

each_theme = pytest.mark.parametrize("theme", ["light", "dark"])


def colours(page):
    """How many pixels of the first page have each colour."""
    image = printed(page)[0].render(scale=2).to_pil().convert("RGB")
    return {colour: count for count, colour in image.getcolors(image.width * image.height)}


def picture_count(page):
    return sum(isinstance(one, pypdfium2.PdfImage) for sheet in printed(page) for one in sheet.get_objects())


def numbers_after(word, text):
    return {int(number) for number in re.findall(rf"{word} ?(\d+)", text)}


@each_theme
def test_a_long_event_prints_whole_with_its_picture(wf, visit, theme):
    wf.write("rain.png", picture())
    wf("log", "Long", "--cause", "\n".join(f"line {number}" for number in range(150)), "--artifacts", "rain.png")
    wf("log", "Unrelated")
    page = visit("timeline?event=1", color_scheme=theme)
    text = printed_text(page)
    assert numbers_after("line", text) == set(range(150))
    assert text.startswith("rain Event #1") and "Unrelated" not in text
    assert picture_count(page) == 1


def test_pictures_print_that_were_never_on_the_screen(wf, visit):
    for width in range(900, 903):
        wf.write(f"{width}.png", picture((width, 600)))
        wf("log", "Drawn", "--artifacts", f"{width}.png")
    wf.log_many(numbered(60))
    page = visit("timeline")
    expect(page.locator("img")).to_have_count(0)
    assert picture_count(page) == 3


@each_theme
def test_every_match_prints_with_what_was_asked(wf, visit, theme):
    wf.log_many([*numbered(214, tags="fit", cause="because " * 60 + "finally"), {"title": "Unrelated"}])
    page = visit("timeline?q=step&tag=fit", color_scheme=theme)
    page.mouse.wheel(0, 900)
    page.wait_for_function("scrollY === 900")
    text = printed_text(page)
    assert numbers_after("Step", text) == set(range(1, 215))
    assert text.count("finally") == 214
    assert "Search: step · Tag: fit · 214 events" in text and "Unrelated" not in text
    expect(page.locator(".event")).to_have_count(50)
    assert page.evaluate("scrollY") == 900


@each_theme
def test_every_view_prints_all_that_it_holds(wf, visit, theme):
    decisions = [{"title": f"Trouble {n}", "verdict": "WARN", "metrics": f"gauge{n % 14} {n}"} for n in range(350)]
    wide = {f"score_{letter}": 0.25 for letter in "abcdefghijklmnopqr"}
    runs = [{"title": "Fit", "params": {"depth": f"deep{n}"}, "metrics": wide} for n in range(120)]
    wf.log_many(decisions + runs)
    wf.append("TASKS.md", "".join(f"- [ ] Chore {number}\n" for number in range(30)))
    wf("task", "add", "Plan", "--estimate", "2h")
    page = visit(color_scheme=theme)
    texts = {}
    for view in ("Overview", "Tasks", "Runs", "Trends", "Schedule"):
        page.get_by_role("link", name=view, exact=True).click()
        texts[view] = printed_text(page)
    assert numbers_after("Trouble", texts["Overview"]) == numbers_after("Trouble", texts["Trends"]) == set(range(350))
    assert numbers_after("Chore", texts["Tasks"]) == numbers_after("Chore", texts["Schedule"]) == set(range(30))
    assert numbers_after("deep", texts["Runs"]) == set(range(120))
    assert texts["Runs"].count("0.25") == 120 * len(wide)
    assert [view for view, text in texts.items() if "Show more" in text or not text.startswith("rain ")] == []


@pytest.mark.parametrize("how", ["by the system", "by the button"])
def test_dark_mode_prints_dark_on_white_and_a_schedule_has_its_bars(wf, visit, how):
    wf("task", "add", "Fetch", "--estimate", "8h")
    light = colours(visit("section-1"))
    page = visit("section-1", build=False, color_scheme="dark" if how == "by the system" else "light")
    if how == "by the button":
        page.get_by_role("button", name="Dark mode").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 20, 23)")
    assert colours(page) == light
    assert max(light, key=light.get) == (255, 255, 255)
    assert light[0x0B, 0x6E, 0x75] > 5000  # The accent, which fills a bar on the critical path.
