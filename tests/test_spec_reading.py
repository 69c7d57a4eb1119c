"""What is found in a spec. The `.tsv` beside each fixture is model-labelled, and was written before the reader."""

import csv
import re

import pytest

from support import FIXTURES, REPOSITORY
from workflow_journal.features.specs.spec.reader import read

SPECS = sorted((FIXTURES / "specs").glob("*.md"))


def added(wf, content):
    wf.write("SPEC.md", content)
    return wf.json("spec", "add", "SPEC.md", "--all")


@pytest.mark.parametrize("path", SPECS, ids=lambda path: path.stem)
def test_every_requirement_is_found_and_none_is_invented(wf, path):
    found = added(wf, path.read_bytes())["requirements"]
    labels = list(csv.DictReader(path.with_suffix(".tsv").read_text("utf-8").splitlines(), delimiter="\t"))
    assert [one["line"] for one in found] == [int(label["line"]) for label in labels]
    for one, label in zip(found, labels, strict=True):
        assert re.fullmatch(r"REQ-\w{5}" if label["id"] == "-" else label["id"], one["id"])
        assert label["priority"] == (one["type"] if one["type"] == "non-goal" else one["priority"])
        assert len(one["criteria"]) == int(label["criteria"])
        assert label["words"] in one["text"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp950"])
def test_a_file_saved_on_windows_changes_nothing(wf, encoding):
    text = (FIXTURES / "specs" / "chinese.md").read_text("utf-8")
    first = added(wf, text)
    assert added(wf, text.replace("\n", "\r\n").encode(encoding)) == first | {"changes": {}}


def test_it_says_what_it_skipped(wf):
    wf.write("SPEC.md", "Some words.\n\n```\nIt must not count.\n```\n\nIt must count.\n")
    assert "skipped code: SPEC.md:3" in wf("spec", "add", "SPEC.md")
    skipped = wf.json("spec", "add")["skipped"]
    assert [(one["line"], one["reason"]) for one in skipped] == [(1, "prose"), (3, "code")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("R1: It must start\nR2: It may stop", ["1 R1 must 0", "2 R2 may 0"]),
        ("It must be free\nIt should be small", ["1  must 0", "2  should 0"]),
        (
            "FR-7. It must pause. FR-8. It should resume.\nAcceptance: space works.",
            ["1 FR-7 must 0", "1 FR-8 should 1"],
        ),
        ("See `a\nb` and **c\nd**. It must run.", ["3  must 0"]),
        ("3.1.2 The pump shall stop.", ["1 3.1.2 must 0"]),
        ("- ＦＲ－１：系統不應當機", ["1 FR-1 should 0"]),
        (
            "- It must be small (FR-9)\n- It must fit (FR-1)\n- fr-1: It may wait",
            ["1 FR-9 must 0", "2  must 0", "3 FR-1 may 0"],
        ),
        ("S3 buckets must be private. FR-1 depends on FR-2.", ["1  must 0"]),
        ('Results may vary. It ships in May. They said "it must be blue".', []),
        ("No guest may edit. Guests may only read.", ["1  must 0", "1  must 0"]),
        ("It should warn when a user must log in.", ["1  should 0"]),
        ("系統應支援：\n1、匯出報表\n2、列印報表", ["2  should 0", "3  should 0"]),
        ("我們不得不改版，因應用戶的回應。", []),
        ("## Requirements\n- Dark mode\n  - The background is black", ["2  must 1"]),
        ("## Requirements\n### Key entities\n- Coupon: a code", []),
        (
            "### User Story 1 - Pay (Priority: P2)\nAcceptance Scenarios:\n1. Given a card, then it pays.",
            ["1  should 1"],
        ),
        (
            "### Requirement 2\nAs a cook, I want timers.\n#### Acceptance Criteria\n1. It SHALL ring",
            ["1  must 1"],
        ),
        ("## Needs\n- It must a\n- It must b\n## Acceptance criteria\n- Both work", ["2  must 0", "3  must 0"]),
    ],
)
def test_forms(text, expected):
    found = read(text, "SPEC.md").requirements
    assert [f"{one.line} {one.id} {one.priority} {len(one.criteria)}" for one in found] == expected


def priorities(text):
    return [one.priority if one.type == "requirement" else one.type for one in read(text, "SPEC.md").requirements]


@pytest.mark.parametrize(
    ("value", "priority"),
    {"次要": "may", "暫不做": "non-goal", "Later": "may", "3": "may", "２": "should", "3 - Low": "may"}.items(),
)
def test_the_value_of_a_priority(value, priority):
    assert priorities(f"| ID | Requirement | Priority |\n|-|-|-|\n| FR-1 | Export | {value} |") == [priority]
    assert priorities(f"### FR-1 Export\n\nPriority: {value}") == [priority]


def test_an_unknown_priority_is_named(wf):
    wf.write("SPEC.md", "| Requirement | Priority |\n|---|---|\n| Export | Gold |\n| Print | - |\n\nPriority: 甲\n")
    assert 'unknown priorities (write must, should or may): SPEC.md:3 "Gold", 6 "甲"' in wf("spec", "add", "SPEC.md")


LISTED = {
    "must": [
        "只有管理員才可以匯出資料",
        "Only admins may export data",
        "使用者得先登入",
        "使用者取得報表",
        "Export orders, ideally as CSV",
        "Hide fields that are not required",
        "Guests check out; they do not have to register",
    ],
    "should": ["Ideally the page loads offline", "The page will preferably load offline"],
    "may": [
        "It would be nice to have emoji",
        "Stretch goal: plugins",
        "PDF output is not required",
        "The app doesn't have to print",
        "系統不必支援 IE",
        "系統不一定要支援 IE",
        "使用者得自行變更密碼",
    ],
}


@pytest.mark.parametrize(("priority", "item"), [(key, item) for key, items in LISTED.items() for item in items])
def test_the_priority_of_a_listed_item(priority, item):
    assert priorities(f"## Requirements\n- {item}") == [priority]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("系統需支援繁體中文。系統需要在三秒內回應。", "must must"),
        ("（1）系统应支持微信；\n（2）系统可支持支付宝；\n（3）可导出账单。", "should may may"),
        ("The job needs to finish by 6 am\nUsers cannot edit a sent invoice\nNever log card numbers", "must must must"),
        ("The job needs to:\n- start at 2 am\n- finish by 6 am", "must must"),
        ("- It must start\n- It will stop at noon\n- See the wiki", "must must"),
        ("Today users cannot export. We need to talk. 目前系統不能匯出。Never mind the rest.", ""),
        ("## Overview\nUsers cannot find the button. It must be red.", "must"),
        ("## Overview\nCustomers may have noticed the old one is slow.", ""),
        ("Users may have saved carts. 密碼應該是加密的。", "may should"),
        ("這個方案應該是去年決定的。That must have been decided last year.", ""),
        ("The following requirements must be met before launch.", ""),
        ("系統必須滿足下列需求。\n\n- 匯出報表\n- 列印報表", "must must"),
        ("The following fields must be filled in: name and email.", "must"),
    ],
)
def test_prose_that_asks_and_prose_that_does_not(text, expected):
    assert priorities(text) == expected.split()


def test_items_that_ask_under_a_named_requirement_are_all_its_statement():
    text = "### FR-15 Logout\n- It must end the session.\n  - The old token must fail.\n- It must clear the cookie."
    [logout] = read(text, "SPEC.md").requirements
    assert logout.text == "Logout: It must end the session. It must clear the cookie."
    assert [one.text for one in logout.criteria] == ["The old token must fail."]


def test_the_template_passes_the_gate_only_once_it_is_filled_in(wf):
    template = (REPOSITORY / "templates" / "specs" / "spec.md").read_text("utf-8")
    added(wf, template)
    blocked = {one["line"] for one in wf.json("gate", "spec", exits=1)["problems"] if one["rule"] == "placeholder"}
    assert blocked >= {n for n, line in enumerate(template.split("\n"), 1) if "{{" in line and line[0] != "#"}
    assert len(added(wf, re.sub("[{}]", "", template))["requirements"]) == 4
    assert wf.json("gate", "spec")["problems"] == []


@pytest.mark.parametrize(
    ("rule", "rejected", "passed"),
    [
        ("vague-wording", "頁面應盡快載入。", "頁面應提供快速鍵。"),
        ("untestable-wording", "系統應絕對安全。", "系統應在正常運作時顯示綠燈。"),
        ("open-ended-list", "系統應支援 CSV、JSON 等等。", "系統應等待回覆。"),
        ("open-ended-list", "It must read CSV/JSON/etc.", "Config must be read from /etc/shop.conf. 設定須放在/etc。"),
        ("vague-wording", "It must be fast.", "It must call https://example.com/fast and read easy.toml."),
        ("placeholder", "It must read TODO.", "It must read TODO.md."),
        ("placeholder", "紀錄應保留的天數待定。", "系統應列出待填寫的表單。"),
        ("open-decision", "系統應記錄。\n\n## 待決事項\n\n- 用哪種格式？", "系統應記錄。\n\n## 待決事項\n\n無"),
        ("clashing-requirements", "系統應保存卡號。系統不得保存卡號。", "系統應保存姓名。系統不得保存卡號。"),
        (
            "clashing-requirements",
            "查詢應在 2 秒內完成。查詢應在 5 秒內完成。",
            "查詢應在 2 秒內完成。匯出應在 5 秒內完成。",
        ),
        (
            "clashing-requirements",
            "A name should have at least 12 letters. A name should have at most 8 letters.",
            "It must answer within 2 s. It should answer within 500 ms. Pump 1 may run. Pump 2 may not run.",
        ),
        ("restated-criterion", "- 系統應寄出提醒\n  - 確認系統寄出提醒", "- 系統應寄出提醒\n  - 到期前三天收到一封信"),
    ],
)
def test_validators_beyond_their_own_fixtures(wf, rule, rejected, passed):
    added(wf, rejected)
    assert rule in [one["rule"] for one in wf.json("gate", "spec", exits=1)["problems"]]
    wf.write("SPEC.md", passed)
    assert rule not in [one["rule"] for one in wf.json("gate", "spec", exits=None)["problems"]]
