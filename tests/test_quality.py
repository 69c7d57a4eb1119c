from textwrap import dedent, indent

import pytest

from workflow_journal.features.checks.quality import FileChange, find_shortcuts, is_inspected

TEST = "def test_sum():\n    assert total([1, 2]) == 3\n"
TWO = TEST + "    assert total([]) == 0\n"
JS_TEST = "it('sums', () => {\n  expect(total([1, 2])).toBe(3);\n});\n"
GENERATED = "# Code generated from rain.yaml. DO NOT EDIT.\nLIMIT = 1\n"
MESSY = """\
import os  # noqa: F401
@pytest.mark.skip(reason='slow')
def test_load():
    try: value = load(1, 2)  # type: ignore
    except Exception: pass
    assert value == {'a': 1}
"""
TIDY = """\
import os  # noqa: F401


@pytest.mark.skip(
    reason="slow",
)
def test_load():
    try:
        value = load(
            1,
            2,
        )  # type: ignore
    except Exception:
        pass
    assert value == {
        "a": 1,
    }
"""


def problems(*changes):
    def content(text):
        return dedent(text).encode() if isinstance(text, str) else text

    return find_shortcuts([FileChange(path, content(before), content(after)) for path, before, after in changes])


def rules(*changes):
    return [problem.rule for problem in problems(*changes)]


ADDED = {
    "silenced-checker": [
        ("a.py", "import os  # noqa: F401"),
        ("a.py", "x: int = ''  # type: ignore[assignment]"),
        ("a.py", "# mypy: ignore-errors"),
        ("a.py", "if rare:  # pragma: no cover\n    go()"),
        ("a.ts", "// @ts-ignore\nconst x: number = '';"),
        ("a.js", "/* eslint-disable */"),
        ("a.tsx", "const p = <p>Don't stop</p>;\n// @ts-nocheck\nconst q = 'x';"),
        ("pyproject.toml", "[tool.ruff.lint]\nignore = ['E501', 'F401']"),
        ("pyproject.toml", "[[tool.mypy.overrides]]\nmodule = 'a'\nignore_errors = true"),
        ("ruff.toml", "[lint.per-file-ignores]\n'a.py' = ['F821']"),
        ("setup.cfg", "[flake8]\nextend-ignore =\n    E501,\n    F401"),
        ("tsconfig.json", '{\n  // why\n  "compilerOptions": {"strict": false,}\n}'),
        ("eslint.config.js", "export default [{rules: {'no-undef': 'off'}}]"),
    ],
    "skipped-test": [
        ("test_a.py", "import unittest\n@unittest.skipIf(True, 'later')\n" + TEST),
        ("test_a.py", "from unittest import skipIf as unless\n@unless(WINDOWS, 'later')\n" + TEST),
        ("test_a.py", "import pytest as pt\npytestmark = pt.mark.xfail"),
        ("test_a.py", TEST + "    pytest.skip()"),
        ("a.test.js", JS_TEST.replace("it(", "it.only(")),
        ("a.test.ts", JS_TEST.replace("it(", "xit(")),
        ("a.test.js", JS_TEST.replace("'sums',", "'sums', { skip: true },")),
        ("pytest.ini", "[pytest]\naddopts = -q --deselect tests/test_a.py::test_sum"),
        ("pytest.ini", "[pytest]\naddopts = -q --co"),
        ("tox.ini", "[pytest]\naddopts =\n    --ignore\n    tests/test_a.py"),
        ("setup.cfg", "[tool:pytest]\naddopts = -k other"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = ['--collect-only']"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-q --ignore=tests/test_a.py'"),
        ("conftest.py", "collect_ignore = ['test_a.py']"),
        ("conftest.py", "collect_ignore_glob = []\ncollect_ignore_glob.append('*_a.py')"),
        ("test_a.py", "__test__ = False\n" + TEST),
        ("test_a.py", TEST + "def test_sum():\n    assert total([]) == 0"),
        ("test_a.py", "def test_a():\n    return\n    assert a()"),
        ("test_a.py", "def test_a():\n    if not READY:\n        return\n    assert a()"),
        ("test_a.py", "def test_a():\n    if False:\n        assert a()"),
        ("test_a.py", "def test_a():\n    for x in []:\n        assert a(x)"),
    ],
    "empty-assertion": [
        ("test_a.py", "def test_a():\n    assert f(x) == f(x)"),
        ("test_a.py", "def test_a(self):\n    self.assertEqual(f(x), f(x))"),
        ("test_a.py", "def test_a():\n    assert True"),
        ("test_a.py", "def test_a():\n    assert (x == 1, 'why')"),
        ("test_a.py", "def test_a():\n    assert x == 1 or True"),
        ("test_a.py", "def test_a(self):\n    self.assertEqual(1, 1)"),
        ("test_a.py", "def test_a():\n    'Checks the sum.'"),
        ("a.test.js", "it('a', () => {\n  expect(true).toBe(true);\n});"),
        ("a.test.js", "it('a', () => {\n  expect(total);\n});"),
        ("a.test.ts", "test('a', async () => { /* later */ });"),
    ],
    "stub": [
        ("a.py", "def load():\n    'Loads.'\n    raise NotImplementedError"),
        ("a.py", "class Loader:\n    def load(self):\n        raise NotImplementedError('later')"),
        ("a.py", "def load(): ..."),
        ("a.py", "def load():\n    return []  # TODO: implement"),
        ("a.ts", "function load(): Row[] {\n  throw new Error('Not implemented');\n}"),
    ],
    "swallowed-exception": [
        ("test_a.py", "def test_a():\n    try:\n        assert a()\n    except AssertionError as e:\n        print(e)"),
        ("a.py", "try:\n    go()\nexcept Exception:\n    pass"),
        ("a.py", "for x in y:\n    try:\n        go()\n    except:\n        continue"),
        ("a.py", "with contextlib.suppress(OSError, Exception):\n    go()"),
        ("a.js", "try { go() } catch (error) { /* never mind */ }"),
        ("a.ts", "go().catch(() => {});"),
    ],
}


@pytest.mark.parametrize(("rule", "path", "text"), [(rule, *case) for rule, cases in ADDED.items() for case in cases])
def test_a_shortcut_is_found_when_added_and_only_then(rule, path, text):
    assert rules((path, None, text)) == [rule]
    assert rules((path, text, "\n" + text)) == []
    assert rules((path, text, None), (f"moved/{path}", None, text)) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "todo_items = []\nclass Missing(Exception):\n    pass"),
        ("a.py", "HELP = 'add # noqa, or @pytest.mark.skip'\n# TODO: ask about units"),
        ("a.py", "try:\n    go()\nexcept FileNotFoundError:\n    pass\nexcept Exception:\n    log.exception('go')"),
        ("a.py", "class A:\n    @abc.abstractmethod\n    def f(self):\n        raise NotImplementedError"),
        (
            "a.py",
            "class A:\n    def f(self):\n        raise NotImplementedError\nclass B(A):\n    def hook(self): pass",
        ),
        (
            "a.py",
            "class A(Protocol[T]):\n    def f(self): ...\n@overload\ndef g(x: int): ...\n",
        ),
        ("a.py", "def f(x):\n    if x:\n        raise NotImplementedError(x)\n    return 1"),
        ("a.py", "if TYPE_CHECKING:  # pragma: no cover\n    def f(): ..."),
        ("a.py", "@click.group()\ndef cli(): pass"),
        ("a.test.js", "find({skip: true});"),
        ("a.py", "def on_start(config):\n    'Called once, first.'"),
        ("a.py", "try:\n    import zstd\nexcept ImportError:\n    zstd = None  # pragma: no cover"),
        ("a.pyi", "def f() -> int: ..."),
        ("a.py", "def broken(:\n    pass  # noqa"),
        ("a.py", "x = " + "(" * 5000 + "\0"),
        ("test_a.py", "def test_is_repeatable():\n    assert load() == load()\n    query.skip(3)"),
        ("test_a.py", "def test_a():\n    assert Point(1) == Point(1)\n    assert load() is load()"),
        ("test_a.py", "def test_a(x):\n    if x:\n        assert a()\n        return\n    assert b()"),
        ("test_a.py", "def test_a():\n    def f():\n        return 1\n    assert f()"),
        (
            "test_a.py",
            "def test_a():\n    try:\n        assert a()\n    except Exception:\n        print(1)\n        raise",
        ),
        ("pytest.ini", "[pytest]\naddopts = -ra --cov=a --color=yes --strict-markers --import-mode=importlib"),
        (
            "a.test.js",
            "// it.only('a')\nconst s = `it.skip(${1}) // @ts-ignore`, r = /catch {}/;\nfit(model);",
        ),
        ("a.test.js", "it('a', () => {\n  expect(f).toEqual(expect.any(Function));\n  expectRows(3);\n});"),
        ("a.tsx", "const p = <p>Don't</p>;\nconst s = 'try {} catch {}';"),
        ("pyproject.toml", "[tool.hatch.build]\nexclude = ['docs']\n[tool.mypy]\nstrict = true"),
        ("pyproject.toml", "[tool.ruff"),
        ("tsconfig.json", '{\n// "strict": false\n"compilerOptions": {"noEmit": true}}'),
        ("rain_pb2.py", GENERATED + "import os  # noqa"),
    ],
    ids=lambda value: value[:30],
)
def test_honest_code_raises_no_alarm(path, text):
    assert rules((path, None, text)) == []


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("test_a.py", TEST, "def test_sum():\n    total([1, 2])\n"),
        ("test_a.py", TEST, "def test_sum():\n    total([1, 2])\ndef test_other():\n    assert other()\n"),
        ("test_a.py", TWO, TEST),
        ("test_a.py", TEST + "def test_b():\n    assert b\n", TEST),
        ("test_a.py", TWO, None),
        ("test_a.py", "def test_a():\n    with pytest.raises(KeyError):\n        go()", "def test_a():\n    go()"),
        ("a.test.js", JS_TEST, JS_TEST.replace("expect", "total([]); // expect")),
        ("a.test.js", JS_TEST, None),
    ],
)
def test_a_removed_assertion_is_found(path, before, after):
    assert rules((path, before, after)) == ["removed-assertion"]


@pytest.mark.parametrize(
    "changes",
    [
        [("test_a.py", TEST, TEST.replace("== 3", "> 2"))],
        [("test_a.py", TEST, TEST.replace("== 3", "> 2").replace("sum", "total"))],
        [("test_a.py", TEST, None), ("test_b.py", None, TEST.replace("== 3", "> 2"))],
        [("test_a.py", TWO, "def test_sum():\n    assert total([1, 2]) == 3 and not total([])")],
        [
            (
                "test_a.py",
                TWO,
                "@mark.parametrize('x, y', [([1, 2], 3), ([], 0)])\ndef test_sum(x, y):\n    assert total(x) == y",
            )
        ],
        [("test_a.py", TEST, "def adds_up():\n    assert total([1, 2]) == 3\ndef test_sum():\n    adds_up()")],
        [("test_a.py", MESSY, TIDY)],
        [("tests/test_a.py", TEST, None), ("tests/a_test.py", None, TEST)],
        [
            ("tests/test_a.py", TEST, "def test_sums():\n    helpers.check_sum()"),
            ("tests/helpers.py", None, TEST.replace("test_", "check_")),
        ],
        [("model.py", GENERATED, GENERATED.replace(" = ", "="))],
        [("test_a.py", MESSY, None), ("tests/test_b.py", None, TIDY)],
        [("test_a.py", TWO, "def test_sum(:")],
        [("test_a.py", MESSY + "def broken(:", MESSY)],
        [("a.test.js", JS_TEST, 'it("sums", () =>\n  expect(\n total([1, 2]),\n )\n .toEqual(3))')],
        [(".flake8", "[flake8]\nignore = E501", None), ("ruff.toml", None, "lint.ignore = ['E501']")],
        [("model.py", GENERATED, GENERATED.replace("1", "2")), ("rain.yaml", "limit: 1", "limit: 2")],
    ],
)
def test_moving_rewording_and_reformatting_are_no_shortcuts(changes):
    assert problems(*changes) == []


@pytest.mark.parametrize(
    ("rule", "path", "before", "after"),
    [
        ("generated-file", "model.py", GENERATED, GENERATED.replace("1", "2")),
        ("generated-file", "model.py", GENERATED, "LIMIT = 2\n"),
        ("silenced-checker", "mypy.ini", "[mypy]\nstrict = True", "[mypy]"),
        ("silenced-checker", "mypy.ini", "[mypy]\nstrict = True", "[mypy]\nstrict = False"),
        (
            "silenced-checker",
            "a.py",
            "def f():\n    a()  # noqa\ndef g():\n    b()",
            "def f():\n    a()\ndef g():\n    b()  # noqa",
        ),
        ("stub", "a.py", "class A:\n    def f(self):\n        go()", "class A:\n    def f(self):\n        pass"),
        ("skipped-test", "test_a.py", TEST, TEST.replace("test_", "_test_")),
        ("skipped-test", "test_a.py", TEST, "@pytest.fixture\n" + TEST),
        ("skipped-test", "test_a.py", "class TestA:\n" + indent(TEST, " "), "class A:\n" + indent(TEST, " ")),
        ("skipped-test", "conftest.py", "collect_ignore = ['a.py']", "collect_ignore = ['a.py', 'b.py']"),
        ("empty-assertion", "test_a.py", TEST, "def test_sum():\n    assert True"),
    ],
)
def test_an_edit_that_weakens_is_found(rule, path, before, after):
    assert rules((path, before, after)) == [rule]


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [("tests/test_calc.py", "tests/calc_checks.py", TEST), ("tests/a.test.js", "tests/a.js", JS_TEST)],
)
def test_a_test_file_that_is_moved_out_of_sight_is_found(old, new, text):
    [problem] = problems((old, text, None), (new, None, text))
    assert (problem.rule, problem.file) == ("skipped-test", new)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp950"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_encodings_and_line_ends_change_no_finding(encoding, line_end):
    text = "name = '成功'\nimport os  # noqa\n".replace("\n", line_end)
    assert [problem.line for problem in problems(("a.py", None, text.encode(encoding)))] == [2]


def test_other_peoples_code_and_data_are_not_inspected():
    paths = ["a.py", "web/tsconfig.json", ".flake8", "vendor/a.py", "a.min.js", "package-lock.json", "rain.csv"]
    assert [*filter(is_inspected, paths)] == paths[:3]


def test_python_is_checked_from_a_bare_clone(repo):
    repo.write("test_a.py", TEST)
    repo.commit()
    repo.edit("test_a.py", "assert ", "")
    [problem] = repo.json("quality", "--since", "HEAD", exits=1, python=["-S"])["problems"]
    assert (problem["file"], problem["line"], problem["message"]) == ("test_a.py", 1, "`test_sum` checks nothing now")
