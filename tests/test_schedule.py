import itertools
import random
from functools import partial

import pytest

from support import Cli
from workflow_journal.features.report.sections import gantt_section
from workflow_journal.features.schedule.model import Job, Slot, Work, length_of, violations
from workflow_journal.features.schedule.plans import draft, simple_bound
from workflow_journal.features.schedule.search import improve
from workflow_journal.store.project import Project
from workflow_journal.store.transaction import write
from workflow_journal.tasks.model import task_id
from workflow_journal.tasks.rules import add as add_task
from workflow_journal.tasks.rules import block
from workflow_journal.workspace.layout import find_workspace


@pytest.fixture
def empty(wf):
    """The next task is T3."""
    wf("task", "drop", "T1")
    wf("task", "drop", "T2")
    return wf


def opened(wf):
    return Project(find_workspace(str(wf.root)))


def add(wf, *tasks):
    with opened(wf) as project:
        for terms in tasks:
            after = terms.get("after", ())
            others = {key: terms[key] for key in terms if key != "after"}
            write(project, partial(add_task, title="Step", after=after, terms=others))


def slots(found):
    return {slot["ref"]: (slot["agent"], slot["start"], slot["end"]) for slot in found["plan"]}


def gantt(wf):
    with opened(wf) as project:
        return project.read(lambda state: gantt_section(project, state))


def test_the_search_beats_the_draft_and_the_report_never_shows_an_old_plan(empty):
    assert gantt(empty) is None
    add(empty, *({"minutes": minutes} for minutes in (180, 180, 120, 120, 120)))
    assert "quick draft" in gantt(empty)["note"]
    before = empty.files()
    found = empty.json("schedule", "--agents", 2)
    assert (found["status"], found["length"], found["bound"]) == ("optimal", 360, 360)
    assert empty.files() == before
    assert "draft" not in gantt(empty)["note"]
    assert max(bar["end"] for bar in gantt(empty)["bars"]) == 6
    empty("task", "done", "T3")
    chart = gantt(empty)
    assert "have changed" in chart["note"]
    assert sorted(bar["label"] for bar in chart["bars"]) == [f"T{n} Step" for n in range(4, 8)]
    assert {bar["lane"] for bar in chart["bars"]} == {"agent 1", "agent 2"}


def test_the_plan_reads_well_and_names_default_estimates(empty):
    assert empty("schedule") == "Nothing to plan\n"
    empty("task", "add", "Fetch", "--estimate", "90m")
    empty("task", "add", "Clean", "--after", "T3")
    empty("task", "add", "Write", "--estimate", "2h")
    assert empty("schedule", "--agents", 2, python=["-S"]).splitlines() == [
        "  0h00 –  1h30 * agent 1: T3 Fetch",
        "  0h00 –  2h00   agent 2: T5 Write",
        "  1h30 –  2h30 * agent 1: T4 Clean",
        "",
        "optimal: the plan takes 2h30, which is also the proven lower bound",
        "Critical path (*): T3 → T4",
        "The checker confirmed the plan.",
        "No estimate, so 60 minutes each: T4.",
    ]
    assert "at most 100" in empty.refuses("schedule", "--agents", 101)
    assert "above 0" in empty.refuses("schedule", "--time-limit", 0)


def test_roles_owners_and_paths_are_respected(empty):
    empty.write("workflow.toml", '[agents.builder]\nrole = "build"\n[agents.tester]\nrole = "test"\n')
    add(
        empty,
        {"minutes": 30, "role": "build", "paths": ["src/**"]},
        {"minutes": 20, "role": "test", "paths": ["src/clean.py"]},
        {"minutes": 10},
        {"minutes": 5},
    )
    empty("task", "start", "T4", "--as", "tester")
    empty("task", "start", "T5", "--as", "guest")
    empty("task", "start", "T6", "--as", "guest")
    found = empty.json("schedule")
    assert slots(found) == {
        "T4": ("tester", 0, 20),
        "T3": ("builder", 20, 50),
        "T5": ("guest", 0, 10),
        "T6": ("guest", 10, 15),
    }
    assert found["critical_path"] == ["T4", "T3"]


def test_what_cannot_be_planned_is_named(empty):
    empty.write("workflow.toml", '[agents.builder]\nrole = "build"\n')
    (empty.root / "etl").mkdir()
    Cli(empty.root / "etl")("init", "--flat")
    add(empty, {"role": "test"}, {"after": ["T3"]}, {"after": ["etl/T1"]}, {}, {})
    with opened(empty) as project:
        write(project, lambda tx: block(tx, task_id(tx.state, "T6"), "Needs a key"))
    found = empty.json("schedule")
    assert list(slots(found)) == ["T7"]
    assert {one["ref"]: one["reason"] for one in found["unplanned"]} == {
        "T3": "no agent suits it; the nearest lacks the role test",
        "T4": "waits for T3, outside this plan",
        "T5": "waits for etl/T1, outside this plan",
        "T6": "blocked: Needs a key",
    }
    assert "Not planned: T5, waits for etl/T1" in empty("schedule")
    assert "T6 (blocked: Needs a key)" in gantt(empty)["note"]


def test_a_cycle_made_by_a_merge_is_named(repo):
    for title in ("Hen", "Egg", "Omelette"):
        repo("task", "add", title)
    repo.commit()
    other = repo.clone("other")
    other("task", "edit", "T3", "--after", "T4")
    other.commit()
    repo("task", "edit", "T4", "--after", "T3")
    repo("task", "edit", "T5", "--after", "T4")
    repo.commit()
    repo.git("pull", "-q", "--no-rebase", other.root)
    reasons = {one["ref"]: one["reason"] for one in repo.json("schedule")["unplanned"]}
    assert reasons["T3"] == reasons["T4"] == "in a cycle: T3 → T4 → T3"
    assert reasons["T5"] == "waits for T4, outside this plan"


def test_200_tasks_on_5_agents_get_a_checked_plan_and_its_bound(empty):
    dice, refs = random.Random(1), [f"T{n}" for n in range(3, 203)]
    tasks = [{"minutes": dice.randint(10, 240), "after": dice.sample(refs[:n], min(n, 2))} for n in range(200)]
    add(empty, *tasks)
    found = empty.json("schedule", "--agents", 5, "--time-limit", 1, "--all")
    plan = slots(found)
    assert sum(task["minutes"] for task in tasks) / 5 <= found["bound"] <= found["length"] <= found["bound"] * 1.1
    for ref, task in zip(refs, tasks, strict=True):
        assert plan[ref][2] - plan[ref][1] == task["minutes"]
        assert all(plan[earlier][2] <= plan[ref][1] for earlier in task["after"])
    assert all(a[0] != b[0] or a[2] <= b[1] for a, b in itertools.pairwise(sorted(plan.values())))
    assert sum(plan[ref][2] - plan[ref][1] for ref in found["critical_path"]) == found["length"]
    for form in ([], ["--json"]):
        assert len(empty("schedule", "--agents", 5, "--time-limit", 0.01, *form).encode()) < 10_000


def shortest_by_brute_force(work):
    lengths = []
    for order in itertools.permutations(work.jobs):
        if any(order.index(earlier) > order.index(ref) for ref in order for earlier in work.jobs[ref].after):
            continue
        for agents in itertools.product(*(work.jobs[ref].agents for ref in order)):
            ends, free = {}, {}
            for ref, agent in zip(order, agents, strict=True):
                before = work.jobs[ref].after + [other for group in work.clashes if ref in group for other in group]
                start = max([free.get(agent, 0), *(ends.get(other, 0) for other in before)])
                ends[ref] = free[agent] = start + work.jobs[ref].minutes
            lengths.append(max(ends.values()))
    return min(lengths)


def test_the_length_and_the_bound_agree_with_brute_force():
    for seed in range(60):
        dice, jobs = random.Random(seed), {}
        for ref in "abcde":
            agents = dice.choice([["p", "q"], ["p"], ["q"]]) if seed % 2 else ["p", "q"]
            jobs[ref] = Job(dice.randint(1, 9) * 5, [other for other in jobs if dice.random() < 0.2], agents, False)
        work = Work(["p", "q"], jobs, [dice.sample("abcde", 2)], {})
        plan, bound = improve(work, draft(work), simple_bound(work), 10)
        assert length_of(plan) == bound == shortest_by_brute_force(work), seed
        assert not list(violations(work, plan, bound, bound))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"b": Slot("q", 5, 15)}, "b starts before a ends"),
        ({"b": Slot("p", 10, 20)}, "b is not for p"),
        ({"b": Slot("q", 15, 20)}, "b cannot run from 15 to 20"),
        ({"a": Slot("p", 1, 11)}, "a cannot run from 1 to 11"),
        ({"c": Slot("q", 10, 20)}, "b and c overlap"),
        ({"c": Slot("q", 0, 10)}, "a and c overlap"),
        ({"c": Slot("p", 20, 30)}, "the length 20"),
        ({"d": Slot("p", 20, 30)}, "no part of the work"),
    ],
)
def test_the_checker_rejects_a_tampered_plan(change, expected):
    jobs = {"a": Job(10, [], ["p"], True), "b": Job(10, ["a"], ["q"], False), "c": Job(10, [], ["p", "q"], False)}
    work = Work(["p", "q"], jobs, [["a", "c"]], {})
    plan = {"a": Slot("p", 0, 10), "b": Slot("q", 10, 20), "c": Slot("p", 10, 20)}
    assert not list(violations(work, plan, 20, 20))
    assert expected in "\n".join(violations(work, plan | change, 20, 20))
