"""The pages, the skills and the translations agree with the code."""

import re
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from skills_ref import validate

from support import FIXTURES, REPOSITORY, SCRIPTS
from workflow_journal.brief.tokens import estimate
from workflow_journal.commands.operation import find_operation
from workflow_journal.core.context import Context
from workflow_journal.core.errors import BadInput
from workflow_journal.core.registry import COMMANDS
from workflow_journal.frontends.words import read_words, split_command
from workflow_journal.workspace.settings import ANY, DEFAULTS

SKILL = REPOSITORY / "SKILL.md"
CALL = re.compile(r"(?:\$ )?workflow(?:\.exe|-journal)? (.+)")
PLACEHOLDER = re.compile(r"[A-Z][A-Z_]*|…")


def pages():
    """What git tracks or would, which leaves out virtual environments and the demo's output."""
    if not shutil.which("git"):
        pytest.skip("git is not installed", allow_module_level=True)
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.md"]
    names = subprocess.check_output(listing, cwd=REPOSITORY, encoding="utf-8").split("\0")
    paths = sorted({REPOSITORY / name for name in names})
    return [path for path in paths if path.is_file() and FIXTURES not in path.parents]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.relative_to(REPOSITORY).as_posix())


def read(path):
    return path.read_text(encoding="utf-8")


def tokens(text):
    blocks = MarkdownIt().enable("table").parse(text)
    return [token for block in blocks for token in (block, *(block.children or ()))]


def fenced(text, language):
    return [token.content for token in tokens(text) if token.type == "fence" and token.info == language]


def quoted_calls(text):
    code = [token.content for token in tokens(text) if token.type in ("code_inline", "fence", "code_block")]
    lines = [line.strip() for snippet in code for line in snippet.replace("\\\n", " ").splitlines()]
    calls = [call[1] for line in lines if (call := CALL.fullmatch(line))]
    return calls + [call for recipe in fenced(text, "markdown") for call in quoted_calls(recipe)]


def fault_in(call):
    words = list(takewhile(lambda word: word not in ("|", "||", "&&", ">", ">>", "<"), shlex.split(call, True)))
    if PLACEHOLDER.fullmatch(words[0]):
        return None
    try:
        name, rest = split_command(words)
        if name in COMMANDS and rest and "--help" not in rest:
            op, context = find_operation(name), Context(is_command_line=True)
            op.parse(read_words(op, ["1" if PLACEHOLDER.fullmatch(word) else word for word in rest], context), context)
    except BadInput as error:
        return f"workflow {call}: {error}"
    return None


def broken_links(page, top):
    """Those that miss their file or heading, or that leave `top`."""
    links = [token.attrs.get("href") or token.attrs.get("src") for token in tokens(read(page))]
    broken = []
    for link in map(urlsplit, filter(None, links)):
        if link.scheme:
            continue
        target = (page.parent / unquote(link.path)).resolve() if link.path else page
        is_there = target.exists() and target.is_relative_to(top)
        if not is_there or (link.fragment and target.suffix == ".md" and unquote(link.fragment) not in anchors(target)):
            broken.append(link.geturl())
    return broken


def anchors(page):
    found = tokens(read(page))
    headings = [found[index + 1].content for index, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def installed_skill(tmp_path):
    """The validator wants the folder to have the skill's name, which a checkout need not."""
    folder = tmp_path.resolve() / "workflow"
    for name in ("workflows", "references"):
        shutil.copytree(REPOSITORY / name, folder / name)
    shutil.copy(SKILL, folder)
    return folder


@each(pages())
def test_quoted_commands_parse(path):
    assert [fault for call in quoted_calls(read(path)) if (fault := fault_in(call))] == []


@pytest.mark.parametrize(
    "text",
    [
        "Run `workflow\nlgo`.",
        "| a |\n|---|\n| `workflow.exe task finish T1` |",
        "1. Run:\n\n   ```sh\n   workflow context \\\n     --budget lots\n   ```",
        "```markdown\nRun `workflow brief --short`.\n```",
    ],
)
def test_a_wrong_command_is_caught_wherever_it_is_quoted(text):
    [call] = quoted_calls(text)
    assert fault_in(call)


@each(pages())
def test_relative_links_resolve(path):
    assert broken_links(path, REPOSITORY) == []


def test_the_skill_is_under_800_tokens():
    assert estimate(read(SKILL)) < 800


def test_the_skill_names_every_playbook():
    assert set(re.findall(r"`([\w-]+\.md)`", read(SKILL))) >= {path.name for path in REPOSITORY.glob("workflows/*")}


def test_the_installed_skill_links_to_nothing_outside_it(installed_skill):
    assert [link for page in installed_skill.rglob("*.md") for link in broken_links(page, installed_skill)] == []


def test_the_validator_accepts_every_skill(installed_skill):
    folders = [installed_skill, *(path for path in REPOSITORY.glob("skills/*") if path.is_dir())]
    assert {folder.name: problems for folder in folders if (problems := validate(folder))} == {}


def test_every_setting_is_documented():
    def keys(table):
        return {name for key, value in table.items() for name in (key, *keys(value if type(value) is dict else {}))}

    page = read(REPOSITORY / "references" / "settings.md")
    documented = {*re.findall(r"`(\w+)`", page), *re.findall(r"\w+", "".join(fenced(page, "toml")))}
    assert keys(DEFAULTS) - {ANY} - documented == set()


def test_the_sample_settings_are_accepted(wf):
    samples = fenced(read(REPOSITORY / "references" / "settings.md"), "toml")
    assert samples
    for sample in samples:
        wf.write("workflow.toml", sample)
        assert wf.json("check")["problems"] == []


@pytest.mark.parametrize(
    ("page", "titles"),
    [("api.md", ["Dropout helps", "Tried 0.1", "Tried 0.01"]), ("experiments.md", ["Dropout", "Dropout"])],
)
def test_the_python_sample_runs(wf, monkeypatch, page, titles):
    [sample] = fenced(read(REPOSITORY / "references" / page), "python")
    monkeypatch.setenv("PYTHONPATH", str(SCRIPTS))
    subprocess.run([sys.executable, "-X", "utf8", "-c", sample], cwd=wf.root, check=True, capture_output=True)
    assert wf.titles() == titles
