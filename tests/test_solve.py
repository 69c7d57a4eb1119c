import itertools
import json
import random
import re

import pytest

from support import REPOSITORY
from workflow_journal.core.errors import WorkflowError
from workflow_journal.features.schedule.solving import answers, solver
from workflow_journal.features.schedule.solving.checker import violations
from workflow_journal.features.schedule.solving.problem_file import read_puzzle

SMALL = {"variables": {"x": "0..9", "y": "0..9"}, "constraints": ["x + y <= 10", "x < y"], "maximize": "3*x + y"}
SUDOKU = "800000000003600000070090200050007000000045700000100030001000068008500010090000400"


def saved(folder, problem, name="p.json"):
    folder.write(name, json.dumps(problem))
    return name


def test_fifty_variables_are_all_different_with_no_workspace(folder):
    names = [f"x{n}" for n in range(50)]
    saved(folder, {"variables": dict.fromkeys(names, "1..50"), "constraints": [{"all_different": names}]})
    answer = folder.json("solve", "p.json")
    assert (answer["status"], answer["checked"]) == ("feasible", True)
    assert sorted(answer["values"].values()) == list(range(1, 51))
    assert folder.json("solve", "p.json") == answer
    assert list(folder.files()) == ["p.json"]


def test_a_sudoku_is_solved(folder):
    keys = (lambda n: n // 9, lambda n: n % 9, lambda n: n // 27 * 3 + n % 9 // 3)
    groups = [[f"c{n}" for n in range(81) if key(n) == index] for key in keys for index in range(9)]
    cells = {f"c{n}": int(digit) or "1..9" for n, digit in enumerate(SUDOKU)}
    saved(folder, {"variables": cells, "constraints": [{"all_different": group} for group in groups]})
    values = folder.json("solve", "p.json")["values"]
    assert all(sorted(values[cell] for cell in group) == list(range(1, 10)) for group in groups)
    assert all(given in ("1..9", values[cell]) for cell, given in cells.items())


def random_problem(dice):
    domains = {name: dice.sample(range(-3, 5), dice.randint(2, 4)) for name in "abc"} | {"n": [1, 2, 3], "on": [0, 1]}

    def total(size):
        terms = [f"{dice.randint(-3, 3)}*{name}" for name in dice.choices(list(domains), k=size)]
        return dice.choice([" + ", " - "]).join([*terms, str(dice.randint(-3, 3))])

    def comparison():
        signs = ["==", "!=", "<=", ">=", "<", ">"]
        return dice.choice(["on", "not on", *(f"{total(2)} {sign} {total(dice.randint(0, 1))}" for sign in signs)])

    def interval():
        condition = {"if": comparison()} if dice.random() < 0.4 else {}
        return {"start": total(dice.randint(0, 1)), "length": dice.choice([1, 2, "n", "n + 1"]), **condition}

    def table():
        rows = [[dice.randint(-1, 3), dice.randint(-1, 3)] for _ in range(dice.randint(0, 14))]
        return {"table": dice.choices(list(domains), k=2), dice.choice(["allowed", "forbidden"]): rows}

    kinds = [
        comparison,
        table,
        lambda: {"any": [comparison() for _ in range(dice.randint(0, 4))]},
        lambda: {"all_different": [total(1) for _ in range(dice.randint(0, 4))]},
        lambda: {"no_overlap": [interval() for _ in range(dice.randint(0, 3))]},
    ]
    return domains, {
        "variables": {name: ", ".join(map(str, values)) for name, values in domains.items()},
        "constraints": [dice.choice(kinds)() for _ in range(dice.randint(1, 4))],
        **dice.choice([{}, {"minimize": total(dice.randint(0, 3))}, {"maximize": total(3)}]),
    }


def holds(constraint, values):
    """Python reads the file's own text, so this tests our reader as well."""

    def value(text):
        return eval(str(text), {}, values)

    if isinstance(constraint, str):
        return bool(value(constraint))
    if "any" in constraint:
        return any(map(value, constraint["any"]))
    if "all_different" in constraint:
        return all(value(a) != value(b) for a, b in itertools.combinations(constraint["all_different"], 2))
    if "table" in constraint:
        row = list(map(value, constraint["table"]))
        return row in constraint["allowed"] if "allowed" in constraint else row not in constraint["forbidden"]
    present = [one for one in constraint["no_overlap"] if value(one.get("if", 1))]
    moments = [value(one["start"]) + step for one in present for step in range(value(one["length"]))]
    return len(moments) == len(set(moments))


def test_the_solver_and_the_checker_agree_with_brute_force_on_200_problems(folder):
    statuses = []
    for seed in range(200):
        domains, problem = random_problem(random.Random(seed))
        puzzle = read_puzzle(str(folder.root / saved(folder, problem)))
        every = [dict(zip(domains, values, strict=True)) for values in itertools.product(*domains.values())]
        valid = [values for values in every if all(holds(one, values) for one in problem["constraints"])]
        assert [values for values in every if not violations(puzzle, values)] == valid, seed
        answer, goal = answers.solve(puzzle, 10), problem.get("minimize") or problem.get("maximize")
        assert answer.status == ("infeasible" if not valid else "optimal" if goal else "feasible"), seed
        assert answer.values in (valid or [None]), seed
        if valid and goal:
            best = (min if "minimize" in problem else max)(eval(goal, {}, values) for values in valid)
            assert answer.objective == answer.bound == best, seed
        statuses.append(answer.status)
    assert all(statuses.count(status) >= 30 for status in ("optimal", "feasible", "infeasible"))


def test_the_checker_runs_without_or_tools_and_rejects_tampering(folder):
    answer = folder.json("solve", saved(folder, SMALL))
    assert answer == {"status": "optimal", "values": {"x": 4, "y": 6}, "objective": 18, "bound": 18, "checked": True}

    def check(given, exits):
        return folder("solve", "p.json", "--check", saved(folder, given, "a.json"), exits=exits, python=["-S"])

    assert "objective is 18" in check(answer, 0)
    assert "objective is 1;" in check({"x": 0, "y": 1}, 0)
    assert "constraints[0]: `x + y <= 10` does not hold" in check(answer | {"values": {"x": 5, "y": 6}}, 1)
    assert "the values give 18, not 19" in check(answer | {"objective": 19}, 1)
    assert "-1 is outside its domain" in check({"x": -1, "y": 6}, 1)
    assert "`z` is not among" in check({"x": 4, "y": 6, "z": 0}, 1)
    for values in ({"x": 4}, {"x": 4, "y": 6.0}, {"x": 0, "y": True}):
        assert "`y` has no whole number" in check(values, 1)
    check({"status": "infeasible", "values": None}, 2)
    assert ".[solve]" in folder.run("solve", "p.json", exits=1, python=["-S"]).stderr


def test_a_wrong_answer_from_the_solver_is_never_given(folder, monkeypatch):
    monkeypatch.setattr(solver._Encoding, "_add", lambda self, constraint: None)
    with pytest.raises(WorkflowError, match="the checker rejected"):
        answers.solve(read_puzzle(str(folder.root / saved(folder, SMALL))), 10)


def test_unknown_is_not_infeasible_and_feasible_is_not_optimal(folder):
    saved(folder, SMALL | {"constraints": ["x + y > 18"]})
    assert folder("solve", "p.json", exits=1).startswith("infeasible: ")
    # Market split: a few dense equations over 0 and 1, which no known method settles quickly.
    dice, names = random.Random(1), [f"x{n}" for n in range(70)]
    rows = [[dice.randrange(100) for _ in names] for _ in range(8)]
    sums = [(" + ".join(map("{}*{}".format, row, names)), sum(row) // 2) for row in rows]
    problem = {"variables": dict.fromkeys(names, "bool"), "constraints": [f"{a} == {b}" for a, b in sums]}
    assert folder.json("solve", saved(folder, problem), "--time-limit", "0.2", exits=1)["status"] == "unknown"
    problem |= {"constraints": [f"{a} <= {b}" for a, b in sums], "maximize": " + ".join(a for a, _ in sums)}
    answer = folder.json("solve", saved(folder, problem), "--time-limit", "2")
    assert answer["status"] == "feasible"
    assert answer["objective"] < answer["bound"]


def test_large_numbers_stay_exact_or_are_refused(folder):
    problem = {"variables": {"x": "0..1000000000000", "y": "bool"}, "constraints": ["x != 1000000000000"]}
    answer = folder.json("solve", saved(folder, problem | {"maximize": "999*x + y"}))
    assert answer["objective"] == answer["bound"] == 999 * (10**12 - 1) + 1
    assert "could add up to more" in folder.refuses("solve", saved(folder, problem | {"maximize": "10000000*x"}))


def test_every_mistake_is_named_with_its_place(folder):
    constraints = [
        "x + z <= 3",
        "x * x == 4",
        "0 <= x <= 3",
        {"alldifferent": ["x"]},
        {"any": ["x > 1", "x"]},
        {"table": ["x"], "allowed": [[1], [1, 2], [0.5]]},
        {"no_overlap": [{"start": "x", "length": "x"}, {"start": 0, "length": 1, "when": "x"}]},
        {"all_different": "x"},
        None,
        "x <=",
    ]
    variables = {"x": "0..9", "a": [0, 9], "b": "9..0", "c": 10**13, "2d": "bool"}
    message = folder.refuses(
        "solve", saved(folder, {"variables": variables, "constraints": constraints, "minimise": 0})
    )
    assert re.findall(r"p\.json: (.+?): ", message) == [
        "at the top",
        *("variables.a", "variables.b", "variables.c", "variables"),
        *("constraints[0]", "constraints[1]", "constraints[2]", "constraints[3]", "constraints[4].any[1]"),
        *("constraints[5].allowed[1]", "constraints[5].allowed[2]"),
        *("constraints[6].no_overlap[0]", "constraints[6].no_overlap[1]"),
        *("constraints[7].all_different", "constraints[8]", "constraints[9]"),
    ]
    assert "did you mean `minimize`?" in message


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('{\n"variables": }', "p.json:2: this is not JSON"),
        ('{"variables": {"x": 1, "x": 2}}', "`x` is given twice"),
        ("[]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        (" " * (3 << 20), "limit of 2 MB"),
        (json.dumps({"variables": {f"x{n}": 1 for n in range(10_001)}}), "limit is 10,000"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused(folder, content, expected):
    folder.write("p.json", content)
    assert expected in folder.refuses("solve", "p.json")


def test_toml_from_windows_in_chinese_reads_like_any_other(folder):
    text = 'constraints = ["早班 ＋ 晚班 ≤ １０"]\r\nmaximize = "早班"\r\n'
    text += '[variables]\r\n"早班" = "0..9"\r\n"晚班" = "3，5"\r\n'
    folder.write("p.TOML", text.encode("utf-8-sig"))
    assert folder.json("solve", "p.TOML")["values"] == {"早班": 7, "晚班": 3}


def test_a_recorded_result_goes_stale_with_its_problem(wf):
    name = saved(wf, SMALL, "plans/a,b.json")
    event = wf.json("solve", "a,b.json", "--record", "--model", "human", cwd="plans")["event"]
    assert (event["title"], event["verdict"], event["action"]) == (f"{name}: optimal", "PASS", "x = 4, y = 6")
    assert (event["artifacts"], event["stale"]) == ([name], [])
    saved(wf, SMALL | {"constraints": ["x > 9"]}, name)
    assert wf.events()[-1]["stale"] == [name]
    assert f"FAIL {name}: infeasible" in wf("solve", name, "--record", exits=1)
    assert "outside the project" in wf.refuses("solve", saved(wf, SMALL, "../p.json"), "--record")


def test_the_manuals_example_gives_the_manuals_answer(folder):
    manual = (REPOSITORY / "references" / "scheduling.md").read_text(encoding="utf-8")
    folder.write("problem.json", re.search(r"```json\n(.+?)```", manual, re.DOTALL)[1])
    assert folder("solve", "problem.json") in manual


def test_an_option_that_would_have_no_effect_is_refused(folder):
    problem = saved(folder, SMALL)
    assert "--record" in folder.refuses("solve", problem, "--model", "gpt-5.4")
    assert "--time-limit" in folder.refuses("solve", problem, "--check", problem, "--time-limit", 5)


def test_mistakes_and_violations_are_told_in_the_workspaces_language(folder):
    folder("init", "--flat", "--lang", "zh-TW")
    wrong = saved(folder, {"variables": {"x": "0..9"}, "constraints": ["x < z"], "extra": 1})
    told = folder.run("solve", wrong, exits=2).stderr
    assert "constraints[0]: `z` 不是已定義的變數" in told
    assert "最上層: `extra` 不該出現在這裡" in told
    folder.write("answer.json", '{"x": 3, "y": 2}')
    check = ("solve", saved(folder, SMALL), "--check", "answer.json")
    assert "constraints[1]: `x < y` 不成立" in folder(*check, exits=1)
    assert folder.json(*check, exits=1)["violations"] == ["constraints[1]: `x < y` does not hold"]
