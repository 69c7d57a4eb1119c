import json
import tomllib

import pytest

from workflow_journal.features.checks.proposals import MAX_PROPOSALS, propose_commands


def proposed(folder, files):
    for name, content in files.items():
        folder.write(name, content if isinstance(content, str | bytes) else json.dumps(content))
    proposals = propose_commands(str(folder.root), {})
    tables = tomllib.loads("".join(proposal["toml"] for proposal in proposals)).get("commands", {})
    assert {name: table["argv"] for name, table in tables.items()} == {p["name"]: p["argv"] for p in proposals}
    return {proposal["name"]: " ".join(proposal["argv"]) for proposal in proposals}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": "pytest"}, {}),
        ({"tests/test_a.py": "", "mypy.ini": ""}, {"test": "python -m pytest -q", "typecheck": "mypy ."}),
        ({"tests/test_a.py": "class A(TestCase): ..."}, {"test": "python -m unittest discover -s tests"}),
        (
            {"pyproject.toml": "\ufeff[tool.ruff]\r\n[tool.mypy]\r\nfiles = ['src']\r\n", "uv.lock": ""},
            {"lint": "uv run ruff check", "typecheck": "uv run mypy"},
        ),
        ({"package.json": {"scripts": {"test": "vitest"}}}, {"test": "npm run test -- --run"}),
        ({"package.json": {"scripts": {"lint": "eslint"}}, "yarn.lock": ""}, {"lint": "yarn run lint"}),
        ({"package.json": {"scripts": {"lint": "eslint"}, "packageManager": "pnpm@9"}}, {"lint": "pnpm run lint"}),
        ({"package.json": "{", "Makefile/x": ""}, {}),
        ({"package.json": {"scripts": ["test"]}}, {}),
        (
            {"Cargo.toml": "[package]", "go.mod": "module rain"},
            {
                "test": "cargo test",
                "lint": "cargo clippy -- -D warnings",
                "go-test": "go test ./...",
                "go-lint": "go vet ./...",
            },
        ),
        (
            {"Makefile": "lint := x\ntest: a.o\n\t./a\nbuild: ship\nship:\n\t./deploy.sh\ncheck:\n\t@tail -f log\n"},
            {"test": "make test"},
        ),
    ],
)
def test_proposals_come_from_the_projects_own_tools(folder, files, expected):
    assert proposed(folder, files) == expected


def test_servers_watchers_and_deployments_are_never_proposed(folder):
    scripts = {
        "dev": "vite",
        "deploy": "wrangler deploy",
        "test": 'echo "Error: no test specified" && exit 1',
        "test:loop": "jest --watch",
        "test:e2e": "npm run dev && playwright test",
        "test:unit": "jest --watchAll=false",
        "types": "tsc -w",
        "lint": "eslint --fix .",
        "build": "vite build",
        "postbuild": "npm publish",
    }
    assert proposed(folder, {"package.json": {"scripts": scripts}}) == {"test-unit": "npm run test:unit"}


def test_the_list_is_short(folder):
    scripts = {f"test:{n}": "jest" for n in range(40)}
    assert len(proposed(folder, {"package.json": {"scripts": scripts}})) == MAX_PROPOSALS


def test_what_is_pasted_is_accepted_and_not_proposed_again(wf):
    wf.write("requirements-dev.txt", "pytest\nruff\n")
    wf.write("workflow.toml", '[commands.unit]\nargv = [".venv/bin/pytest", "-x", "tests"]\n\n')
    [proposal] = wf.json("commands")["proposals"]
    wf.append("workflow.toml", proposal["toml"])
    listed = wf.json("commands")
    assert listed["proposals"] == []
    assert [(c["name"], c["runnable"], c["check"]) for c in listed["commands"]][1] == ("lint", True, True)


def test_pytest_is_called_for_by_each_file_that_could_set_it_up(folder):
    folder.write("tests/test_a.py", "")
    [proposal] = propose_commands(str(folder.root), {})
    paths = tomllib.loads(proposal["toml"])["commands"]["test"]["paths"]
    assert {"pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"} <= set(paths)
