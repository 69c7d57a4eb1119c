"""Gates, the fix loop, the regime and reviews."""

import json
import os
import re
import shlex
import subprocess
import sys
import time

import pytest
from pptx import Presentation

from gated import BROKEN, BUILT, FINDING, SPEC, build, code_project, copied_ticket, label, review, rules
from support import REPOSITORY, SCRIPTS, Cli, declare


@pytest.fixture
def ticket(tmp_path_factory, folder):
    return copied_ticket(tmp_path_factory, folder)


def test_from_a_blocked_spec_to_a_slide(folder):
    wf = code_project(folder)
    wf.write("SPEC.md", "# Rain\n\n## Requirements\n\n- REQ-1: The tool must be fast and user-friendly.\n")
    wf("spec", "add", "SPEC.md")
    assert "SPEC.md:5: " in wf("gate", "spec", exits=1)
    wf.write("SPEC.md", SPEC)
    wf("spec", "add", "SPEC.md")
    assert wf.json("gate", "spec")["verdict"] == "PASS"

    assert "Stage: plan\n" in wf("brief")
    assert rules(wf, "plan") == ["uncovered-must"]
    assert "REQ-1" in wf("spec", "plan")
    wf("task", "add", "Sum a day", "--covers", "REQ-1", "--paths", "src/**", "--check", "test")
    wf("gate", "plan")
    wf.commit()

    wf("task", "start", "T3", "--as", "Kai")
    assert label(wf) == "UNKNOWN"
    wf.append("README.md", "Now with totals.\n")
    build(wf)
    wf.commit()
    assert "README.md:2: this was changed, but T3 may change only src/**" in wf("gate", "impl", exits=1)
    assert "Stage: fix T3, round 1 of 3\n" in wf("brief")
    wf.write("README.md", "# Rain\n")
    wf("run", "test")
    wf("gate", "fix")

    assert "cannot judge it" in wf.refuses("review", "--as", "Kai", "--from", "-", stdin='{"findings": []}')
    review(wf)
    assert "fidelity by Lin, test-strength by Lin" in wf("gate", "impl")
    wf("log", "A day's rain is summed", "--verdict", "PASS", "--task", "T3")
    wf("task", "done", "T3")
    wf.commit()
    [chain] = wf.json("trace")["requirements"]
    assert (chain["label"], chain["tasks"][0]["ref"], chain["events"][0]["ref"]) == ("FACT", "T3", "1")

    shapes = [shape for slide in Presentation(wf.root / wf.json("deck")["path"]).slides for shape in slide.shapes]
    rows = [[cell.text for cell in row.cells] for shape in shapes if shape.has_table for row in shape.table.rows]
    assert [row[-1] for row in rows if row[0] == "REQ-1"] == ["✓ FACT"]

    wf.append("src/rain.py", "# In millimetres.\n")
    assert label(wf) == "INFERENCE"


def test_a_correct_ticket_needs_no_spec_no_git_and_no_ceremony(wf):
    declare(wf, "test", "pass")
    wf.write("notes.txt", "From before.\n")
    wf("task", "add", "Sum a day", "--paths", "src/", "--check", "test")
    time.sleep(1.1)
    wf("task", "start", "T3")
    build(wf)
    outcome = wf.json("gate", "impl")
    assert (outcome["verdict"], outcome["task"], outcome["skipped"]) == ("PASS", "T3", [])
    assert "Gate passed (impl T3): 20 checks ran" in wf.read("JOURNAL.md")
    wf.append("notes.txt", "And after.\n")
    assert "outside-paths" in rules(wf, "impl")


def test_what_was_left_uncommitted_before_the_start_is_not_the_tickets(ticket):
    build(ticket)
    ticket("task", "done", "T3")
    ticket("task", "add", "Explain it", "--paths", "docs/*.md")
    ticket.write("docs/old.txt", "Old.\n")
    ticket.drop_cache()
    time.sleep(1.1)
    ticket("task", "start", "T4")
    ticket.write("docs/totals.md", "Totals.\n")
    ticket("run", "test")
    assert rules(ticket, "impl") == []


def test_the_start_is_exact_within_a_second(ticket):
    ticket("task", "done", "T3")
    ticket("task", "add", "Explain it", "--paths", "docs/*.md")
    ticket("run", "test")
    (ticket.root / "README.md").unlink()
    ticket.write("notes.txt", "From before.\n")
    ticket("task", "start", "T4")
    ticket.write("docs/totals.md", "Totals.\n")
    assert "outside-paths" not in rules(ticket, "impl")


def test_restarting_does_not_hide_a_stray_and_a_clone_sees_it_too(ticket):
    (ticket.root / "README.md").unlink()
    build(ticket)
    ticket("task", "reopen", "T3")
    ticket("task", "start", "T3")
    ticket.commit()
    for checkout in (ticket, ticket.clone("other")):
        assert "README.md:1: this was deleted" in checkout("gate", "impl", exits=1)


def test_tickets_in_progress_together_answer_for_their_own_files(ticket):
    ticket("task", "add", "Explain it", "--paths", "README.md")
    ticket("task", "start", "T4")
    ticket.append("README.md", "Totals.\n")
    build(ticket)
    assert "T3 and T4 are in progress" in ticket.refuses("gate", "impl")
    assert rules(ticket, "impl", "--task", "T3") == rules(ticket, "impl", "--task", "T4") == []


@pytest.mark.parametrize("moves", [["done"], ["start"], ["start", "done"]])
def test_a_later_ticket_does_not_hide_a_stray(ticket, moves):
    ticket.append("README.md", "Totals.\n")
    build(ticket)
    ticket("task", "add", "Explain it", "--paths", "README.md")
    for move in moves:
        ticket("task", move, "T4")
    assert rules(ticket, "impl", "--task", "T3") == ["outside-paths"]


@pytest.mark.parametrize("move", ["done", "reopen"])
def test_a_ticket_that_was_worked_on_meanwhile_keeps_its_files(ticket, move):
    ticket("task", "add", "Explain it", "--paths", "README.md")
    ticket("task", "start", "T4")
    ticket.append("README.md", "Totals.\n")
    ticket("task", move, "T4")
    build(ticket)
    assert rules(ticket, "impl") == []


def test_gate_impl_is_no_way_round_the_fix_gate(ticket):
    ticket.write("src/rain.py", BROKEN)
    ticket("verify", exits=1)
    ticket("gate", "impl", exits=1)
    declare(ticket, "other", "pass")
    ticket("task", "edit", "T3", "--check", "other")
    ticket("run", "other")
    assert "dropped-check" in rules(ticket, "impl")


def test_a_blocker_closed_with_no_change_fails_the_first_gate_too(ticket):
    build(ticket)
    [finding] = review(ticket, {**FINDING, "severity": "blocker"})["findings"]
    ticket("review", "--close", finding["ref"], "--reason", "Done")
    assert rules(ticket, "impl") == ["unfixed-finding"]


def test_a_ticket_cannot_drop_a_requirement_that_it_does_not_cover(ticket):
    ticket.append("SPEC.md", "- REQ-2: The tool must name the wettest hour.\n")
    ticket("spec", "add", "SPEC.md")
    ticket.write("SPEC.md", SPEC + "\n")
    build(ticket)
    assert rules(ticket, "impl") == ["changed-requirement"]
    ticket("approve", "spec", "--by", "Lin")
    ticket("spec", "add")
    ticket("gate", "fix")


def test_a_sub_projects_ticket_is_worked_from_the_parent(ticket):
    def quoted(text):
        return [shlex.split(words) for words in re.findall(r"workflow\.py\"? ([^;`\n]+)", text)]

    etl = Cli(ticket.root / "my etl")
    etl.write("load.py", "")
    etl("init", "--flat")
    declare(etl, "test", "pass")
    etl("task", "add", "Load it", "--paths", "load.py", "--check", "test")
    ticket("task", "start", "my etl/T3", "--as", "Kai")
    etl.write("load.py", "ROWS = 1\n")
    journal = ticket.read("JOURNAL.md")
    assert ["-C", "my etl", "run", "test"] in quoted(ticket("gate", "impl", "--task", "my etl/T3", exits=1))
    verify, gate = quoted(ticket("context", "--task", "my etl/T3"))
    ticket(*verify)
    assert "PASS gate fix T3" in ticket(*gate)
    ticket("review", "--task", "my etl/T3", "--as", "Lin", "--from", "-", stdin='{"findings": []}')
    assert "fidelity by Lin" in etl("gate", "impl")
    assert ticket.read("JOURNAL.md") == journal
    assert quoted(etl("context", "--task", "T3"))[0] == ["verify"]


def test_a_gate_with_nothing_to_look_at_says_so_and_writes_nothing(wf):
    assert "spec add" in wf.refuses("gate", "plan")
    assert "no task is in progress" in wf.refuses("gate", "impl", "--regime", "tooling")
    assert "never started" in wf.refuses("gate", "fix", "--task", "T1")


def test_the_third_failed_round_blocks_the_task_until_a_person_reopens_it(ticket):
    ticket.write("src/rain.py", BROKEN)
    ticket("verify", exits=1)
    outcomes = [ticket.json("gate", stage, exits=1) for stage in ("impl", "impl", "fix", "impl")]
    assert [one["stage"] for one in outcomes] == ["impl", "fix", "fix", "fix"]
    assert [(one["failed_rounds"], one["blocked"]) for one in outcomes] == [(0, 0), (1, 0), (2, 0), (3, 1)]
    assert "Blocker: T3 3 rounds of fixes failed: failing-check" in ticket("brief")
    ticket("task", "done", "T3", exits=1)
    ticket("task", "reopen", "T3")
    ticket("task", "start", "T3")
    assert "Rounds left: 2." in ticket("gate", "impl", exits=1)
    build(ticket)
    assert ticket.json("gate", "fix")["failed_rounds"] == 0


def test_the_regime_is_detected(ticket):
    def regime():
        return ticket.json("gate", "plan")["regime"]

    ticket.git("tag", "v1.0")
    assert regime() == "ambiguous"
    ticket.git("remote", "add", "origin", "../elsewhere")
    assert regime() == "tooling"
    ticket.git("tag", "-d", "v1.0")
    for number in range(10):
        ticket.write(f".github/workflows/{number}.yml", "")
    assert regime() == "tooling"
    ticket.write("analysis/DESCRIPTION", "Package: rain\n")
    assert regime() == "research"
    assert "Regime" not in ticket.read("JOURNAL.md")


def test_tooling_is_gated_more_lightly_and_the_choice_is_kept(ticket):
    ticket("task", "edit", "T3", "--paths", "none")
    build(ticket)
    review(ticket, FINDING)
    assert (rules(ticket, "plan"), rules(ticket, "impl")) == (["missing-paths"], ["open-finding"])
    assert "missing-paths" in ticket.json("gate", "plan", "--regime", "tooling")["skipped"]
    assert "Not run: empty-change, outside-paths, standing-failure" in ticket("gate", "impl")
    assert rules(ticket, "plan", "--regime", "detect") == ["missing-paths"]
    ticket.append("workflow.toml", '[gates]\nregime = "tooling"\n')
    assert rules(ticket, "plan") == []
    assert "workflow.toml" in ticket.refuses("gate", "plan", "--regime", "research")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "regime"), [(b"t\n", "tooling"), (b"\n", "ambiguous")])
def test_a_terminal_is_asked_once(ticket, typed, regime):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed + b"r\n")
    command = [sys.executable, SCRIPTS / "workflow.py", "gate", "plan", "--json"]
    for _ in range(2):
        printed = subprocess.check_output(command, cwd=ticket.root, stdin=terminal, stderr=terminal, timeout=60)
        assert json.loads(printed)["regime"] == regime
    assert os.read(keyboard, 1000).count(b"Is this research") == 1
    os.close(keyboard)
    os.close(terminal)


def test_a_review_outside_the_schema_is_refused(ticket):
    def refusal(answer, by="Lin"):
        return ticket.refuses("review", "--as", by, "--from", "-", stdin=json.dumps(answer))

    assert "'verdict' was unexpected" in refusal({"findings": [], "verdict": "APPROVE"})
    assert "findings[0].severity" in refusal({"findings": [{**FINDING, "severity": "nit"}]})
    assert "findings[0].dimension" in refusal({"findings": [{**FINDING, "dimension": "fit"}]})
    assert "no file `src/snow.py`" in refusal({"findings": [{**FINDING, "file": "src/snow.py"}]})
    assert "not of type 'object'" in refusal([])
    assert "cannot judge it" in refusal({"findings": []}, by=" ＫＡＩ ")
    assert "not JSON" in ticket.refuses("review", "--as", "Lin", "--from", "-", stdin="Looks good")


def test_a_reviewer_is_shown_the_rubrics_the_ticket_and_the_change(ticket):
    build(ticket)
    shown = ticket.json("review", "--rubric")
    for part in ("## fidelity", "## test-strength", "readings of 1 and 2 give 3", "-    return sum(readings)"):
        assert part in shown["request"]
    digest = shown["schema"]["properties"]["digest"]["description"].partition(",")[0]
    review(ticket, digest=digest, dimensions=["fidelity"])
    assert "fidelity by Lin, test-strength not reviewed" in ticket("gate", "impl")
    ticket.append("src/rain.py", "# In millimetres.\n")
    ticket("verify")
    assert "fidelity by Lin before it changed" in ticket("gate", "impl")
    answer = json.dumps({"findings": [], "digest": digest})
    assert "has changed" in ticket.refuses("review", "--as", "Lin", "--from", "-", stdin=answer)
    requests = shown["request"] + ticket("review", "spec", "--rubric") + ticket("review", "plan", "--rubric")
    assert requests.count("**Scope.**") == requests.count("**Limits.**") == 5


def test_a_review_saved_in_the_project_is_not_part_of_what_it_reviewed(ticket):
    build(ticket)
    ticket.write("review.json", '\ufeff{"findings": []}\r\n')
    assert "delete review.json" in ticket.run("review", "--as", "Lin", "--from", "review.json").stderr
    (ticket.root / "review.json").unlink()
    assert [one["stale"] for one in ticket.json("gate", "impl")["judged"]] == [False, False]


def test_a_finding_stands_until_it_is_closed(ticket):
    build(ticket)
    [finding] = review(ticket, FINDING)["findings"]
    review(ticket)
    ticket.drop_cache()
    assert f"{finding['ref']} major src/rain.py:2 A gap is lost" in ticket("context", "--task", "T3")
    assert rules(ticket, "impl") == ["open-finding"]
    assert "cannot judge it" in ticket.refuses("review", "--dismiss", finding["ref"], "--as", "Kai", "--reason", "No")
    ticket("review", "--dismiss", finding["ref"], "--as", "Lin", "--reason", "The caller handles gaps")
    assert rules(ticket, "fix") == ticket.json("review")["findings"] == []


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("review --rubric --reason Why", "--reason: not allowed with argument --rubric"),
        ("review --rubric --as Lin", "--as: not allowed with argument --rubric"),
        ("review --cross --as Lin", "--as: not allowed with argument --cross"),
        ("review --from - --as Lin --reason Why", "--reason: not allowed with argument --from"),
        ("review plan --task T3", "as a whole, not by task"),
        ("trace REQ-1 --label fact", "not allowed with argument"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(ticket, call, cause):
    assert cause in ticket.refuses(*call.split())


def test_a_finding_is_closed_only_under_its_own_task_or_stage(ticket):
    build(ticket)
    [finding] = review(ticket, FINDING)["findings"]
    closing = ("--close", finding["ref"], "--reason", "Gaps count")
    assert "is no finding of T1" in ticket.refuses("review", "--task", "T1", *closing)
    assert "is no finding of spec" in ticket.refuses("review", "spec", *closing)
    assert ticket.json("review", "impl", "--task", "T3", *closing)["finding"]["status"] == "fixed"


def test_a_finding_in_the_plan_fails_only_the_plan(ticket):
    review(ticket, {**FINDING, "dimension": "soundness", "file": "SPEC.md"}, stage="plan")
    assert (rules(ticket, "spec"), rules(ticket, "plan")) == ([], ["open-finding"])


@pytest.mark.parametrize("code", [None, "raise SystemExit(7)", "print('Out of quota')", "print('{\"findings\": [1]}')"])
def test_a_cross_review_that_goes_wrong_is_a_recorded_skip(ticket, code):
    ticket.append("workflow.toml", '[gates]\ncross_review = "other"\n')
    if code:
        declare(ticket, "other", code)
    build(ticket)
    assert "`other`" in ticket.json("gate", "impl")["cross_review"]["skipped"]
    assert "Review skipped" in ticket.read("JOURNAL.md")


def test_a_cross_review_reads_the_request_and_is_asked_once_for_a_change(ticket):
    assert "Review skipped" in ticket("review", "--cross")
    answer = json.dumps({"findings": [{**FINDING, "severity": "minor"}]})
    code = f"import sys; assert 'is not None' in open(sys.argv[1], encoding='utf-8').read(); print('Here:', {answer!r})"
    ticket.append("workflow.toml", '[gates]\ncross_review = "other"\n')
    declare(ticket, "other", code, "{request}")
    build(ticket)
    assert ticket.json("gate", "impl")["cross_review"]["findings"][0]["by"] == "other"
    assert "cross_review" not in ticket.json("gate", "impl")


def test_stats_recommend_dropping_a_dimension_that_only_repeats_the_validators(ticket):
    ticket.write("src/rain.py", BUILT + "LIMIT = 400  # type: ignore\n")
    ticket("gate", "impl", exits=1)
    review(ticket, {**FINDING, "line": 3}, {**FINDING, "dimension": "test-strength"})
    for _ in range(18):
        review(ticket)
    assert "Drop it" not in ticket("gate", "stats")
    review(ticket)
    stats = ticket.json("gate", "stats")
    assert [one["dimension"] for one in stats["dimensions"] if one["drop"]] == ["fidelity"]
    assert {"rule": "quality-shortcut", "runs": 1, "failed": 1, "problems": 1} in stats["validators"]


def test_setup_installs_the_skill_and_the_agents(wf):
    wf("setup", "claude")
    for name in ("agents/implementer.md", "agents/reviewer.md", "skills/spec-flow/stages/fix.md"):
        assert wf.read(f".claude/{name}") == (REPOSITORY / name).read_text(encoding="utf-8")
