"""Every validator rejects one fixture and passes another, through the real command line.

A spec validator's fixtures are specs: `reject.md` and `pass.md`, each with an optional `.after.md` that replaces it
once it has been added. The others' are scenarios, `reject.txt` and `pass.txt`, which start from `ticket_project`:

    $ COMMAND                      workflow or git, which must succeed; FINDING stands for the first open one
    ! COMMAND                      workflow, which must exit 1
    --- PATH, +++ PATH             write or add the lines that follow, less any leading `| `
    ? gate STAGE names FILE: TEXT  the gate fails, and the validator names a line of FILE that holds TEXT
    ? gate STAGE passes            the gate passes, and the validator ran
"""

import re
import shlex
import shutil

import pytest

from gated import copied_ticket
from support import FIXTURES, REPOSITORY
from workflow_journal.features.specs.validators.spec import SPEC_VALIDATORS
from workflow_journal.features.specs.validators.stages import STRICT_ONLY, VALIDATORS, rule_of

FOLDER = FIXTURES / "validators"
EVERY = {rule_of(validator): validator for validators in VALIDATORS.values() for validator in validators}
OF_SPEC = [rule_of(validator) for validator in SPEC_VALIDATORS]
OF_WORK = [rule for rule in EVERY if rule not in OF_SPEC]


def without_fixtures(rules):
    wanted = (f"{rule}/{side}.{'md' if rule in OF_SPEC else 'txt'}" for rule in rules for side in ("reject", "pass"))
    return [name for name in wanted if not (FOLDER / name).is_file()]


def test_every_validator_owns_both_fixtures():
    assert without_fixtures(EVERY) == []
    assert sorted(path.name for path in FOLDER.iterdir()) == sorted(EVERY)


def test_one_that_lacks_them_is_refused_by_name():
    assert without_fixtures(["outside-paths", "untried"]) == ["untried/reject.txt", "untried/pass.txt"]


def test_the_manual_lists_each_validator_with_its_regime():
    page = (REPOSITORY / "references" / "gates.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"(?m)^\| `([\w-]+)`( †)? \|", page))
    assert listed == {rule: " †" * (EVERY[rule] in STRICT_ONLY) for rule in OF_WORK}
    assert all(validator.__doc__ for validator in EVERY.values())


@pytest.mark.parametrize("side", ["reject", "pass"])
@pytest.mark.parametrize("rule", OF_WORK)
def test_scenario(tmp_path_factory, folder, rule, side):
    wf = copied_ticket(tmp_path_factory, folder)
    _, *steps, last = re.split(r"(?m)^(?=(?:[$!?]|---|\+\+\+) )", (FOLDER / rule / f"{side}.txt").read_text("utf-8"))
    for step in steps:
        take(wf, step)
    stage, file, text = re.fullmatch(r"\? gate (\w+) (?:passes|names (\S+): (.+))\n", last).groups()
    assert bool(file) == (side == "reject")
    outcome = wf.json("gate", stage, exits=int(side == "reject"))
    assert rule in outcome["ran"]
    if file:
        [problem] = [problem for problem in outcome["problems"] if problem["rule"] == rule]
        assert problem["file"] == file
        assert text in wf.read(file).split("\n")[problem["line"] - 1]


def take(wf, step):
    head, _, body = step.partition("\n")
    sign, first, *rest = shlex.split(head)
    if sign in ("---", "+++"):
        (wf.write if sign == "---" else wf.append)(first, re.sub(r"(?m)^\| ", "", body))
    elif first == "git":
        wf.git(*rest)
    else:
        words = [wf.json("review")["findings"][0]["ref"] if word == "FINDING" else word for word in rest]
        wf(*words, exits=int(sign == "!"))


@pytest.mark.parametrize("side", ["reject", "pass"])
@pytest.mark.parametrize("rule", OF_SPEC)
def test_spec(wf, rule, side):
    shutil.copy(FOLDER / rule / f"{side}.md", wf.root / "SPEC.md")
    wf("spec", "add", "SPEC.md")
    if (after := FOLDER / rule / f"{side}.after.md").exists():
        shutil.copy(after, wf.root / "SPEC.md")
    outcome = wf.json("gate", "spec", exits=None)
    named = [problem for problem in outcome["problems"] if problem["rule"] == rule]
    assert rule in outcome["ran"]
    assert bool(named) == (side == "reject"), outcome["problems"]
    assert all(0 < problem["line"] <= wf.read(problem["file"]).count("\n") + 1 for problem in named)
