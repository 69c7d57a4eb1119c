"""The shape of the code, beyond the layers that import-linter holds."""

import ast
import inspect
import re

import pytest

from support import SCRIPTS
from workflow_journal import api
from workflow_journal.commands.operation import find_operation
from workflow_journal.commands.options import ALL
from workflow_journal.core import registry
from workflow_journal.journal.event import FIELDS, Event
from workflow_journal.tasks.model import Task

PACKAGE = SCRIPTS / "workflow_journal"
SQL = r"\b(SELECT .* FROM|SELECT 1|(INSERT|REPLACE) INTO|UPDATE \w+ SET|DELETE FROM|SAVEPOINT \w)"


def test_sql_is_only_in_the_store_and_in_models():
    def has_sql(path):
        constants = (node.value for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Constant))
        return any(re.match(SQL, str(value).strip()) for value in constants)

    found = {path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py") if has_sql(path)}
    assert "store/marks.py" in found
    assert [name for name in found if not name.startswith("store/") and not name.endswith("/model.py")] == []


@pytest.mark.parametrize("name", registry.COMMANDS)
def test_an_operation_takes_exactly_its_options(name):
    op = find_operation(name)
    names = ["view" if one is ALL else one.name for one in op.options]
    inspect.signature(op.function).bind(None, **dict.fromkeys(names), **op.fixed)
    assert {name for group in op.exclusive for name in group} <= {one.name for one in op.options}


def test_every_contribution_is_asked_for_and_can_be_loaded():
    asked = {
        point
        for path in PACKAGE.rglob("*.py")
        for point in re.findall(r'contributions\(\s*"(\w+)"', path.read_text("utf-8"))
    }
    assert asked == registry.CONTRIBUTIONS.keys()
    assert all(callable(function) for point in asked for function in registry.contributions(point))


def test_the_public_types_have_the_keys_of_the_records():
    assert tuple(api.Event.__annotations__) == Event._fields
    assert tuple(api.Task.__annotations__) == Task._fields
    assert api.Fields.__annotations__.keys() == {field.name for field in FIELDS} <= set(Event._fields)
