"""Reads the settings of linters, type checkers and test runners."""

from __future__ import annotations

import configparser
import re
import tomllib
from collections.abc import Iterator

from .model import SILENCED, SKIPPED, Contents, Shortcut

FILES = (
    r"(pyproject|\.?ruff|\.?pytest)\.toml|setup\.cfg|(tox|\.?mypy|\.?pytest)\.ini|\.flake8|\.?pylintrc|\.coveragerc"
    r"|([tj]sconfig[\w.-]*|pyrightconfig|biome)\.jsonc?|\.eslintrc(\.\w+)?|eslint\.config\.\w+"
)
_CHECKERS = r"ruff|flake8|mypy|pyright|pylint|pytest|coverage|bandit|sconfig|eslint|biome"
_STRICTNESS = r"(strict\w*|no-?(implicit|unused|unchecked)[\w-]*|(disallow|warn)-[\w-]+|check-untyped-defs)"
# Each is matched against `file.table.key=value`, in lower case and with hyphens for underscores.
_LOOSENING = {
    SILENCED: (
        r"\.((extend-)?(ignore|exclude|per-file-ignores(\..+)?)|disable(-error-code)?|skips|omit|exclude-(lines|also))=.+"
        rf"|\.(ignore-errors|ignore-missing-imports)=true|\.{_STRICTNESS}=false|\.follow-imports=skip"
        r"|pyright.*\.(report\w+|typecheckingmode)=(off|false|none)|(eslint|biome).*=(off|0)"
    ),
    SKIPPED: r"\.addopts=.+|\.norecursedirs=.+",
}
# Those of pytest's options that leave some tests out, or run none.
_OPTION = (
    r"""(?<!\S)(?:--(?:deselect|ignore(?:-glob)?)(?:=|\s+)\S+|-[km]\s*(?:"[^"]*"|'[^']*'|(?:not )?\S+)"""
    r"|(?:--(?:co|collect-?only|setup-(?:only|plan)|fixtures(?:-per-test)?|markers|version|help|lf|last-failed)|-h)(?!\S))"
)
_PAIR = r"""([\w@/-]+)["']?\s*:\s*\[?\s*["']?(off|0|true|false|none)\b"""
_COMMENT_OR_STRING = r"""//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""


def read_configuration(text: str, name: str) -> Contents | None:
    """None if it does not parse."""
    try:
        settings = [(key, value) for key, value in _settings(text, name) if re.search(_CHECKERS, name + key)]
    except (tomllib.TOMLDecodeError, configparser.Error, RecursionError):
        return None
    shortcuts, safeguards = [], []
    for key, value in settings:
        setting, last = f"{name}{key}={value}".lower().replace("_", "-"), key.rpartition(".")[2]
        what = "per-file-ignores" if ".per-file-ignores." in key else last
        for rule, pattern in _LOOSENING.items():
            if re.search(f"(?:{pattern})$", setting):
                shortcuts.append(Shortcut(rule, what, _line_of(text, what, value), value=value))
        if re.search(rf"\.{_STRICTNESS}=true$", setting):
            safeguards.append(last)
    return Contents(shortcuts, [], safeguards)


def _settings(text: str, name: str) -> Iterator[tuple[str, str]]:
    if name.endswith(".toml"):
        yield from _flattened("", tomllib.loads(text))
    elif re.search(r"\.(ini|cfg|flake8)$|(pylint|coverage)rc$", name):
        parser = configparser.RawConfigParser(strict=False, allow_no_value=True, inline_comment_prefixes=("#", ";"))
        parser.read_string(text)
        for section in parser.sections():
            for key, value in parser.items(section):
                items = [value] if key == "addopts" else re.split(r"\s*[,\n]\s*", value or "")
                yield from _flattened(f".{section}.{key}", [item for item in items if item])
    else:  # JSON with comments, YAML or a script: only plain pairs can be read from all three.
        code = re.sub(_COMMENT_OR_STRING, r"\1", text, flags=re.DOTALL)
        yield from ((f".{key}", value) for key, value in re.findall(_PAIR, code))


def _flattened(key: str, value: object) -> Iterator[tuple[str, str]]:
    if key.endswith(".addopts"):
        options = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        yield from ((key, " ".join(option.split())) for option in re.findall(_OPTION, options))
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _flattened(f"{key}.{name}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _flattened(key, inner)
    else:
        yield key, str(value).lower() if str(value) in ("True", "False") else str(value)


def _line_of(text: str, key: str, value: str) -> int:
    start = max(text.find(key), 0)
    place = re.compile(rf"(?<!\w){re.escape(value)}(?!\w)").search(text, start)
    return text.count("\n", 0, place.start() if place else start) + 1
