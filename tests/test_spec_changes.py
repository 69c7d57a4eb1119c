"""A spec over time: ids, approvals, what a change affects, and the tasks that it calls for."""

import pytest

from support import declare

EXPORT = "- The export must write one row for each reading.\n  - Three readings give three rows.\n"
ALERT = "- The collector must email an alert within 5 minutes of an outage.\n"
PRIVATE = "- 借閱紀錄不得提供給第三方。\n"
SPEC = EXPORT + ALERT + PRIVATE


def add(wf, text, file="SPEC.md"):
    wf.write(file, text)
    return [one["id"] for one in wf.json("spec", "add", file)["requirements"]]


def changes(wf):
    return [(one["change"], one["id"]) for one in wf.json("spec", "diff")["changes"]]


def test_ids_survive_rewording_and_reordering(wf):
    export, alert, private = add(wf, SPEC)
    reworded = (
        "- 不得將借閱紀錄交給第三方。\n- Outages must be emailed as alerts within 5 minutes.\n- Logs may rotate.\n"
    )
    ids = add(wf, reworded + EXPORT.replace("write one row for each reading", "hold a line per measurement"))
    assert ids == [private, alert, ids[2], export]
    assert len(set(ids)) == 4


def test_ids_survive_a_move_to_another_file_and_a_renamed_file(wf):
    export, alert, private = add(wf, SPEC)
    wf.write("SPEC.md", EXPORT + PRIVATE)
    assert add(wf, ALERT, "docs/alerts.md") == [alert]
    (wf.root / "SPEC.md").unlink()
    assert add(wf, EXPORT + PRIVATE, "docs/spec.md") == [export, private]
    assert changes(wf) == []
    assert "empty-spec" not in wf("gate", "spec", "--json", exits=1).partition('"problems"')[2]


def test_a_shift_of_lines_writes_nothing_and_is_followed(wf):
    add(wf, SPEC)
    wf("trace")
    journal = wf.read("JOURNAL.md")
    add(wf, "# Rain\n\n" + SPEC)
    assert wf.read("JOURNAL.md") == journal
    assert sorted(one["line"] for one in wf.json("trace")["requirements"]) == [3, 5, 6]


@pytest.mark.parametrize(
    ("old", "new", "loss"),
    [
        (ALERT, "", "dropped"),
        (ALERT, "- The site must have a map.\n", "dropped"),
        ("must email", "should email", "must → should"),
        ("5 minutes", "1 hour", "a looser limit"),
        ("  - Three readings give three rows.\n", "", "fewer criteria"),
        ("不得提供", "必須提供", "reversed"),
    ],
)
def test_asking_for_less_needs_approval(wf, old, new, loss):
    add(wf, SPEC)
    wf.edit("SPEC.md", old, new)
    before = wf.files()
    refusal = wf.run("spec", "add", "SPEC.md", exits=1).stderr
    assert f"({loss})" in refusal
    assert "approve spec --by NAME" in refusal
    assert wf.files() == before
    assert loss in wf("approve", "spec", "--by", "Lin")
    wf("spec", "add", "SPEC.md")
    assert changes(wf) == []


@pytest.mark.parametrize(
    ("before", "after", "loss"),
    [
        ("The app must encrypt backups", "The app does not have to encrypt backups", "must → may"),
        ("Passwords must be hashed", "Passwords must be hashed where possible", "a new exception"),
        ("密碼必須雜湊", "密碼原則上必須雜湊", "a new exception"),
        ("Data must be encrypted at rest and in transit", "Data must be encrypted at rest", "a part left out"),
        ("It must accept PNG, JPEG and GIF", "It must accept PNG", "a part left out"),
        ("It must accept PNG, JPEG, and GIF.", "It must accept PNG and GIF.", "a part left out"),
        ("系統必須支援匯出、列印", "系統必須支援匯出", "a part left out"),
        ("It must end the session. It must clear the cookie.", "It must end the session.", "a part left out"),
        ("It must keep logs for 30 days", "It must keep logs for 3 days", "a changed figure"),
        ("紀錄必須保留三十天", "紀錄必須保留三天", "a changed figure"),
        ("It must use AES-256", "It must use AES-128", "a changed figure"),
        ("It must answer within 2 s", "It must answer", "a changed figure"),
        ("It must answer within two seconds", "It must answer within five seconds", "a looser limit"),
        ("It must keep at least 3 copies", "It must keep at most 3 copies", "a looser limit"),
        ("It must accept PNG and GIF", "It must accept GIF, PNG and JPEG", ""),
        ("It must accept PNG and GIF", "It must accept PNG\n- FR-2: It must accept GIF", ""),
        ("Passwords must be salted and hashed", "Passwords must use a salted hash", ""),
        ("When an outage occurs, it must email Ops", "It must email Ops on an outage", ""),
        ("It must answer within 60 seconds (see FR-3)", "It must answer in 1 minute (see FR-4)", ""),
        ("系統必須在三秒內回應", "系統必須在 2 秒內回應", ""),
        ("Search must be fast and user-friendly", "Search must answer within 2 s", ""),
        ("It must read CSV, JSON, etc.", "It must read CSV and JSON.", ""),
        ("It must hash where possible", "It must hash", ""),
    ],
)
def test_what_a_rewording_loses(wf, before, after, loss):
    add(wf, f"- FR-1: {before}\n")
    wf.write("SPEC.md", f"- FR-1: {after}\n")
    diff = wf.json("spec", "diff")
    assert (diff["changes"][0]["loss"], diff["needs_approval"]) == (loss, bool(loss))


def test_asking_for_more_or_deleting_a_duplicate_does_not(wf):
    add(wf, SPEC + ALERT + "- Logs should rotate.\n")
    assert len(add(wf, SPEC.replace("5 minutes", "30 seconds") + ALERT + "- Logs must rotate.\n")) == 5
    assert len(add(wf, wf.read("SPEC.md") + PRIVATE)) == 6
    assert len(add(wf, wf.read("SPEC.md").removesuffix(PRIVATE))) == 5
    assert "no requirement is dropped" in wf.refuses("approve", "spec", "--by", "Lin")


def test_an_approval_is_for_exactly_those_losses(wf):
    add(wf, SPEC)
    wf.write("SPEC.md", EXPORT + ALERT)
    wf("approve", "spec", "--by", "Lin")
    wf.write("SPEC.md", EXPORT)
    assert wf.json("spec", "add", exits=1)["error"]["code"] == "needs-approval"
    assert len(add(wf, "Moved down.\n\n" + EXPORT + ALERT)) == 2


def test_a_drop_during_a_rename_of_the_file_can_be_approved(wf):
    add(wf, SPEC)
    (wf.root / "SPEC.md").unlink()
    wf.write("new.md", EXPORT + ALERT)
    assert "approve spec new.md --by" in wf.run("spec", "add", "new.md", exits=1).stderr
    wf("approve", "spec", "new.md", "--by", "Lin")
    assert wf.json("spec", "add", "new.md")["changes"] == {"removed": 1, "moved": 2}


def test_a_dropped_id_goes_to_no_other_requirement(wf):
    first, _, _ = add(wf, ALERT + "- FR-1: Logs should rotate.\n" + PRIVATE)
    wf.write("SPEC.md", PRIVATE)
    wf("approve", "spec", "--by", "Lin")
    wf("spec", "add")
    assert {first, "FR-1"}.isdisjoint(add(wf, ALERT + "- FR-1: The site should have a map.\n" + PRIVATE))
    assert "duplicate-id" in [one["rule"] for one in wf.json("gate", "spec", exits=1)["problems"]]


def test_tasks_follow_a_requirement_that_is_given_an_id(wf):
    [alert] = add(wf, ALERT)
    wf("task", "add", "Alerts", "--covers", alert.lower())
    assert add(wf, ALERT.replace("- ", "- FR-1: ")) == ["FR-1"]
    assert wf.tasks()["Alerts"]["covers"] == ["FR-1"]


def test_the_diff_names_the_tasks_and_the_evidence(repo):
    _, alert, _ = add(repo, SPEC)
    declare(repo, "test", "pass")
    repo("task", "add", "Alerts", "--covers", alert, "--check", "test")
    repo("task", "start", "T3")
    receipt = repo.json("run", "test")["receipt"]["ref"]
    repo("log", "Alerts go out", "--task", "T3", "--model", "human")
    repo.edit("SPEC.md", "an alert", "one alert")
    before = repo.files()
    assert f"affects: T3, {receipt}, #1" in repo("spec", "diff")
    assert changes(repo) == [("changed", alert)]
    assert repo.files() == before


def test_the_plan_covers_what_is_uncovered_once(wf):
    logs, export, alert, private, _ = add(wf, "- Logs may rotate.\n" + SPEC + "- NG-1: A map.\n")
    wf("task", "add", "Export", "--covers", export)
    assert [task["covers"] for task in wf.json("spec", "plan")["tasks"]] == [[alert], [private], [logs]]
    assert len(wf.tasks()) == 3
    assert [task["ref"] for task in wf.json("spec", "plan", "--yes")["tasks"]] == ["T4", "T5", "T6"]
    assert wf.json("spec", "plan", "--yes")["tasks"] == []


def test_two_branches_that_add_requirements_do_not_share_an_id(repo):
    repo.git("switch", "-qc", "side")
    theirs = add(repo, ALERT, "side.md")
    repo.commit()
    repo.git("switch", "-q", "main")
    ours = add(repo, EXPORT)
    repo.commit()
    repo.git("merge", "side")
    assert sorted(one["id"] for one in repo.json("trace")["requirements"]) == sorted(ours + theirs)
    assert changes(repo) == []


def test_the_record_comes_back_from_the_journal_with_its_text_whole(wf):
    secret = "ghp_" + "a1B2c3" * 6
    add(wf, f"- It must print `<!-- x -->` (a: b) and \\*stars\\* for {secret}.\n  - `-->` stays\n")
    wf.drop_cache()
    assert changes(wf) == []
    assert secret not in wf.read("JOURNAL.md")
    assert wf.json("check")["problems"] == []


def test_lists_are_bounded(wf):
    wf.write("SPEC.md", "".join(f"Aside {n}. FR-{n}: 第 {n} 號{'報表' * 20}必須存在。\n\n" for n in range(300)))
    for call in ("spec diff SPEC.md", "spec add SPEC.md", "spec plan"):
        for form in ((), ("--json",)):
            assert len(wf(*call.split(), *form).encode()) <= 10_000
    assert len(wf.json("spec", "add", "--all")["requirements"]) == 300
    wf.write("SPEC.md", "")
    assert len(wf.run("spec", "add", exits=1).stderr.encode()) <= 10_000


def test_bad_input_is_refused(wf):
    wf.write("../outside.md", ALERT)
    wf.write("spec.docx", b"PK\x03\x04")
    wf.write("huge.md", "a" * 5_000_001)
    causes = {
        "nowhere.md": "no file",
        ".": "no file",
        "../outside.md": "outside",
        "spec.docx": "not a text",
        "huge.md": "limit",
    }
    for file, cause in causes.items():
        assert cause in wf.refuses("spec", "add", file)
    for command in ("add", "diff", "plan"):
        assert "there is no spec" in wf.refuses("spec", command)
