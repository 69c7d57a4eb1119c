"""The trace tells facts from claims, and the views carry its labels."""

import pytest

from gated import BROKEN, SPEC, build, copied_ticket, label, rules
from support import declare
from workflow_journal.features.report.contents import contents
from workflow_journal.store.project import Project
from workflow_journal.workspace.layout import find_workspace


@pytest.fixture
def ticket(tmp_path_factory, folder):
    return copied_ticket(tmp_path_factory, folder)


def reword(wf):
    wf.write("SPEC.md", SPEC.replace("of a day", "of a day in millimetres"))
    wf("spec", "add", "SPEC.md")


def test_only_a_run_of_ours_on_the_current_files_is_a_fact(ticket):
    assert label(ticket) == "UNKNOWN"
    ticket("log", "It works", "--verdict", "PASS", "--task", "T3")
    assert label(ticket) == "INFERENCE"
    ticket("retract", "1", "Never ran it")
    assert label(ticket) == "UNKNOWN"
    build(ticket)
    assert label(ticket) == "FACT"
    ticket.write("src/rain.py", BROKEN)
    assert label(ticket) == "INFERENCE"
    ticket("verify", exits=1)
    ticket("log", "It works, really", "--verdict", "PASS", "--task", "T3")
    assert label(ticket) == "UNKNOWN"


def test_a_receipt_that_was_edited_is_no_evidence(ticket):
    ticket.write("src/rain.py", BROKEN)
    ticket("run", "test", exits=1)
    ticket.edit("JOURNAL.md", "Run failed", "Run passed")
    assert label(ticket) == "UNKNOWN"


def test_a_pass_from_before_a_rewording_is_an_inference(ticket):
    ticket.append("workflow.toml", 'paths = ["src/**"]\n')
    build(ticket)
    reword(ticket)
    assert "INFERENCE: test passed before it was worded so" in ticket("trace", "req-1")
    ticket("run", "test")
    assert label(ticket) == "FACT"


def test_a_fact_takes_every_check_of_every_covering_task(ticket):
    build(ticket)
    declare(ticket, "smoke", "pass")
    ticket("task", "add", "Print it", "--covers", "REQ-1", "--check", "smoke")
    assert "INFERENCE: T4 is still to do" in ticket("trace", "REQ-1")
    ticket("task", "start", "T4")
    assert "INFERENCE: smoke has not run for T4" in ticket("trace", "REQ-1")
    ticket("run", "smoke")
    assert label(ticket) == "FACT"


def test_a_shared_check_proves_nothing_of_work_that_had_not_begun(ticket):
    ticket.append("SPEC.md", "- REQ-2: The tool must name the wettest hour.\n")
    ticket("spec", "add", "SPEC.md")
    ticket("task", "add", "Find the hour", "--covers", "REQ-2", "--check", "test")
    build(ticket)
    ticket("task", "start", "T4")
    assert (label(ticket), label(ticket, "REQ-2")) == ("FACT", "UNKNOWN")
    assert [one["id"] for one in ticket.json("trace", "--label", "unknown")["requirements"]] == ["REQ-2"]


@pytest.mark.parametrize(
    "steps",
    [
        ["run test", "task add Sum --covers REQ-1 --check test", "task done T4"],
        ["task add Sum --covers REQ-1 --check test", "run test", "task start T4", "task done T4"],
        ["task add Sum --check test", "task done T4", "run test", "task edit T4 --covers REQ-1"],
    ],
)
def test_finishing_a_task_does_not_let_an_earlier_run_count(ticket, steps):
    for step in ("task drop T3", *steps):
        ticket(*step.split())
    assert "UNKNOWN: test has not run for T4" in ticket("trace", "REQ-1")
    ticket("run", "test")
    assert label(ticket) == "FACT"


@pytest.mark.parametrize(
    ("own", "watched", "missed"),
    [
        ("src/", ["scr/"], "src/rain.py"),
        ("src/,README.md", ["scr/", "README.md"], "src/rain.py"),
        ("gone/", ["README.md"], "gone/"),
        ("scr/", ["scr/"], "scr/"),
        ("none", ["scr/"], "**"),
        ("src/,tests/,README.md", ["src/"], None),
    ],
)
def test_a_check_that_misses_the_tickets_files_makes_no_fact(ticket, own, watched, missed):
    declare(ticket, "smoke", "pass", paths=watched)
    ticket.write("tests/test_rain.py", "")
    ticket("task", "edit", "T3", "--paths", own, "--check", "smoke")
    ticket("run", "smoke")
    assert (f"INFERENCE: no check of T3 watches {missed}" if missed else "FACT: ") in ticket("trace", "REQ-1")
    assert ("blind-check" in rules(ticket, "impl")) == bool(missed)


def test_a_requirement_that_the_file_no_longer_says_is_no_fact(ticket):
    ticket.append("workflow.toml", 'paths = ["src/**"]\n')
    build(ticket)
    for edited in (SPEC.replace("a day", "a week"), SPEC.replace("give 3", "give 4"), "# Rain\n"):
        ticket.write("SPEC.md", edited)
        assert "INFERENCE: SPEC.md no longer says this" in ticket("trace", "REQ-1")
    ticket.write("SPEC.md", "\n" + SPEC + "- REQ-2: The tool must name the wettest hour.\n")
    assert label(ticket) == "FACT"


def test_a_failing_check_that_was_redeclared_proves_nothing_until_a_person_approves(ticket):
    ticket.write("src/rain.py", BROKEN)
    ticket("run", "test", exits=1)
    for old, new in (("== 3", "or 1"), ("or 1", "or 2")):
        ticket.edit("workflow.toml", old, new)
        ticket("run", "test")
        assert "INFERENCE: test failed, and passed only once" in ticket("trace", "REQ-1")
    ticket("approve", "test", "--by", "Lin")
    assert (label(ticket), rules(ticket, "impl")) == ("FACT", [])


def test_mending_a_check_that_could_not_start_takes_no_approval(ticket):
    declared = ticket.read("workflow.toml")
    ticket.write("workflow.toml", '[commands.test]\nargv = ["no-such-program"]\n')
    ticket("run", "test", exits=1)
    ticket.write("workflow.toml", declared)
    build(ticket)
    assert (label(ticket), rules(ticket, "impl")) == ("FACT", [])


def test_an_event_can_tell_of_a_requirement_by_its_tag(ticket):
    ticket("log", "Checked by eye", "--verdict", "PASS", "--tags", "req-1")
    assert "INFERENCE: #1 claims a pass" in ticket("show", "REQ-1")
    ticket("log", "Wrong on a dry day", "--verdict", "FAIL", "--tags", "REQ-1")
    assert ticket.json("show", "REQ-1")["requirement"]["label"] == "UNKNOWN"


def test_an_assumption_is_declared_withdrawn_and_lapses_with_its_wording(ticket):
    assert "ASSUMPTION: The gauge sums it" in ticket("trace", "REQ-1", "--assume", "The gauge sums it")
    assert "UNKNOWN" in ticket("trace", "REQ-1", "--assume", "none")
    ticket("trace", "REQ-1", "--assume", "The gauge sums it")
    reword(ticket)
    assert label(ticket) == "UNKNOWN"
    assert "no requirement REQ-7" in ticket.refuses("trace", "REQ-7", "--assume", "Why not")


def test_the_views_carry_the_ticket_and_the_labels(ticket):
    prompt = ticket("context", "--task", "T3")
    for part in ("REQ-1 (must, SPEC.md:5)", "readings of 1 and 2 give 3", "Change only: src/**", "Checks: test"):
        assert part in prompt
    assert "Stage: impl T3\n" in ticket("brief", python=["-S"])
    build(ticket)
    ticket.append("src/rain.py", "# In millimetres.\n")
    assert "## Requirements (1 INFERENCE)\n\n- INFERENCE REQ-1 (must)" in ticket("handoff")
    with Project(find_workspace(str(ticket.root))) as project:
        sections = {section["title"]: section for section in contents(project)["sections"]}
    assert sections["Checks"]["rows"][0][:2] == ["test", {"text": "stale", "tone": "warn"}]
    assert {"text": "INFERENCE", "tone": "warn"} in sections["Coverage"]["rows"][0]


def test_someone_who_only_logs_meets_none_of_it(wf):
    wf("log", "It rained", "--task", "T1")
    for command in (["brief"], ["handoff"], ["context", "--task", "T1"]):
        done = wf.run(*command, python=["-X", "importtime"])
        assert "workflow_journal.features.specs" not in done.stderr
        assert not {"Stage:", "Requirements", "gate"} & set(done.stdout.split())
    assert wf.json("trace")["requirements"] == []
