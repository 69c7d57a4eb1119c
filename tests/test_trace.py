"""The trace tells facts from claims, and the views carry its labels."""

import pytest

from gated import BROKEN, SPEC, build, label, ticket_project
from support import declare
from workflow_journal.present.report.contents import contents
from workflow_journal.project.project import Project
from workflow_journal.project.workspace import find_workspace


@pytest.fixture
def ticket(folder):
    return ticket_project(folder)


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
        assert "workflow_journal.gates" not in done.stderr
        assert not {"Stage:", "Requirements", "gate"} & set(done.stdout.split())
    assert wf.json("trace")["requirements"] == []
