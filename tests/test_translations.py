"""Every phrase that the code can say has a translation, and every translation is of such a phrase."""

import ast
import json
import os
from errno import EACCES, EISDIR, ENOENT, ENOSPC
from functools import cache
from string import Formatter

import pytest

from support import REPOSITORY, SCRIPTS
from workflow_journal.commands.operation import find_operation
from workflow_journal.core.registry import COMMANDS
from workflow_journal.frontends.words import COMMON_OPTIONS

FOLDERS = [path for path in (REPOSITORY / "templates/languages").iterdir() if path.name != "en"]
# Which arguments of each call are templates.
SPEAKERS = {
    **dict.fromkeys(("say", "_say", "tell", "Message", "as_message", "notify", "usage_error", "admit"), slice(0, 1)),
    **dict.fromkeys(("refuse", "_Wording"), slice(0, 2)),
    "bad_value": slice(0, 1),
    **dict.fromkeys(("BadInput", "WorkflowError"), slice(1, 3)),
    "Problem": slice(3, 5),
    "Mistake": slice(0, 1),
    "_within": slice(2, 3),
    "_loose_wording": slice(3, 5),
    "Unusable": slice(0, 1),
    "_no_pdf": slice(1, 3),
}
each_language = pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: path.name)


@cache
def nodes():
    sources = sorted((SCRIPTS / "workflow_journal").rglob("*.py"))
    return [(path, node) for path in sources for node in ast.walk(ast.parse(path.read_bytes()))]


def spoken():
    """The place and the expression of each template that is handed to a speaker."""
    for path, call in nodes():
        name = isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2]
        pending = call.args[SPEAKERS[name]] if name in SPEAKERS else []
        while pending:
            if isinstance(one := pending.pop(), ast.IfExp):
                pending += [one.body, one.orelse]
            else:
                yield f"{path.relative_to(SCRIPTS).as_posix()}:{one.lineno}", one


def help_phrases():
    operations = list(map(find_operation, COMMANDS))
    options = [*COMMON_OPTIONS, *(one for op in operations for one in op.options if one.flags or one.is_positional)]
    texts = [op.summary for op in operations] + [one.help for one in options]
    return [("help", getattr(text, "template", text)) for text in texts]


def table(folder, name):
    return json.loads((folder / f"{name}.json").read_bytes())


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def has_words(template):
    return any(sign.isalpha() for text, *_ in Formatter().parse(template) for sign in text)


def test_no_message_is_put_together_before_it_is_translated():
    built = (ast.JoinedStr, ast.BinOp)
    assert [f"{place}: {ast.unparse(one)}" for place, one in spoken() if isinstance(one, built)] == []


@each_language
def test_every_phrase_is_translated(folder):
    known = table(folder, "phrases") | table(folder, "words")
    said = [(place, one.value) for place, one in spoken() if isinstance(one, ast.Constant)] + help_phrases()
    assert sorted({f"{place}: {text}" for place, text in said if has_words(text) and text not in known}) == []


@each_language
def test_every_translation_is_still_needed(folder):
    constants = {node.value for _, node in nodes() if isinstance(node, ast.Constant)}
    constants |= set(map(os.strerror, (EACCES, EISDIR, ENOENT, ENOSPC)))
    data = [path for name in ("report", "projects") for path in (REPOSITORY / "templates" / name).iterdir()]
    in_data = "".join(path.read_text(encoding="utf-8") for path in data)
    unknown = [text for text in table(folder, "phrases") if text not in constants]
    assert [text for text in unknown if not any(f"{quote}{text}{quote}" in in_data for quote in "'\"")] == []


@each_language
def test_a_translation_has_the_same_placeholders_and_commands(folder):
    def commands(text):
        return sorted(span for span in text.split("`")[1::2] if span.startswith("workflow ") and "{" in span)

    phrases = table(folder, "phrases").items()
    assert [english for english, text in phrases if placeholders(text) != placeholders(english)] == []
    assert [english for english, text in phrases if len(commands(english)) != len(commands(text))] == []
