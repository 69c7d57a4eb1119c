"""For tests of the report, which the fixture `visit` opens in headless Chromium."""

import io
import json
import random
import re

import pypdfium2
from PIL import Image
from playwright.sync_api import expect

REPORT = "_ppt_workspace/report.html"


def shows(page, *titles):
    expect(page.locator(".event strong")).to_have_text(list(titles))


def picture(size=(40, 20), kind="PNG", **options):
    content, noise = io.BytesIO(), random.Random(1).randbytes(size[0] * size[1] * 3)
    Image.frombytes("RGB", size, noise).save(content, kind, **options)
    return content.getvalue()


def tab(page, name):
    page.locator("#tabs").get_by_role("link", name=name, exact=True).click()
    expect(page.locator("[aria-current]")).to_have_text(name)


def printed(page):
    """With the print dialog's defaults, which leave backgrounds out."""
    return pypdfium2.PdfDocument(page.pdf(format="A4"))


def printed_text(page):
    return " ".join(word for sheet in printed(page) for word in sheet.get_textpage().get_text_range().split())


def numbered(count, **fields):
    return [{"title": f"Step {number}", **fields} for number in range(1, count + 1)]


def page_data(wf):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', wf.read(REPORT))[1])
