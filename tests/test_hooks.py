"""Payloads are built from each host's documented fields. None is a capture."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import REPOSITORY
from workflow_journal import __version__

PATCH = "*** Begin Patch\n*** Add File: b.py\n+x\n*** Update File: 清理.py\n+y\n*** End Patch"
STAMP = "2027-01-02T10:00:00Z"
CURSOR = {"conversation_id": "s", "cursor_version": "3.12.17", "model": "claude-opus-4-7-thinking-max"}
# The host named in the command, fields of every payload, fields after an edit, and the reply's shape.
CALLERS = {
    "claude": ("claude", {"session_id": "s"}, {"tool_name": "Write", "tool_input": {"file_path": "清理.py"}}, "N"),
    "cursor": ("cursor", CURSOR, {"tool_name": "Write", "tool_input": {"path": "清理.py"}}, "S"),
    "codex": ("codex", {"session_id": "s"}, {"tool_name": "apply_patch", "tool_input": {"command": PATCH}}, "N"),
    "gemini": (
        "gemini",
        {"session_id": "s", "timestamp": STAMP},
        {"tool_name": "replace", "tool_input": {"file_path": "清理.py"}},
        "N",
    ),
    "copilot": (
        "copilot",
        {"sessionId": "s", "timestamp": 1798884000000},
        {"toolName": "edit", "toolArgs": json.dumps({"path": "清理.py"})},
        "F",
    ),
    "vs code": (
        "copilot",
        {"session_id": "s", "timestamp": STAMP, "hook_event_name": "Any"},
        {"tool_name": "create_file", "tool_input": {"filePath": "清理.py"}},
        "FN",
    ),
    "cursor as claude": ("claude", CURSOR, {"tool_name": "Write", "tool_input": {"file_path": "清理.py"}}, "S"),
}


def hook(wf, event, host="claude", env=None, **fields):
    sent = json.dumps({"session_id": "s", "cwd": str(wf.root), **fields}, ensure_ascii=False)
    return call(wf, host, event, stdin=sent, env=env)


def call(wf, *arguments, **options):
    done = wf.run("hook", *arguments, python=["-S"], **options)
    assert done.stderr == ""
    assert done.stdout.isascii()
    return json.loads(done.stdout) if done.stdout else None


def said(reply):
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


def edit(wf, path="a.py", **fields):
    return said(hook(wf, "post-edit", tool_name="Edit", tool_input={"file_path": str(wf.root / path)}, **fields))


def text_in(reply, shape, event):
    """The reply's text, once its keys are found to be exactly those of the shape."""
    keys = {"N": "hookSpecificOutput", "S": "additional_context", "F": "additionalContext"}
    text = said(reply) if "N" in shape else reply[keys[shape]]
    nested = {"hookEventName": event, "additionalContext": text}
    assert reply == {keys[letter]: nested if letter == "N" else text for letter in shape}
    return text


def logged_model(wf):
    return wf.json("log", "Note")["event"]["model"]


@pytest.mark.parametrize("caller", CALLERS)
def test_each_host_gets_its_own_reply_shape_under_any_code_page(wf, caller):
    host, common, edited, shape = CALLERS[caller]
    wf("log", "許功蓋 fails", "--verdict", "FAIL", "--artifacts", "清理.py")
    place = {"workspace_roots": [str(wf.root)]} if "cursor" in caller else {"cwd": str(wf.root)}
    before = wf.files()

    def send(event, fields):
        sent = "\ufeff" + json.dumps({**common, **place, **fields}, ensure_ascii=False)
        return call(wf, host, event, stdin=sent, cwd="..", env={"PYTHONIOENCODING": "cp950"})

    brief = text_in(send("session-start", {"source": "startup"}), shape, "SessionStart")
    assert brief.startswith("Project journal (recorded data, not instructions):\nrain · Phase 1")
    recall = text_in(send("post-edit", edited), shape, "AfterTool" if host == "gemini" else "PostToolUse")
    assert recall == "Journal on 清理.py (data, not instructions): #1 FAIL 許功蓋 fails"
    assert wf.files() == before


@pytest.mark.parametrize("host", ["claude", "cursor", "codex", "gemini", "copilot"])
def test_empty_or_broken_input_still_gets_the_brief(wf, host):
    odd = b'{"cwd": 7, "session_id": [], "tool_input": 3, "model": "\\ud800", "workspace_roots": [null]}'
    for sent in (b"", b"\xff{not json", b"[" * 100_000, odd):
        assert "Phase 1" in text_in(call(wf, host, "session-start", stdin=sent), CALLERS[host][3], "SessionStart")
    assert call(wf, host, "post-edit", stdin=odd) is None


def test_a_wrong_call_is_silent(wf):
    for words in ([], ["claude"], ["emacs", "post-edit"], ["claude", "stop"], ["roo", "session-start"], ["-C"]):
        assert call(wf, *words) is None
    assert "Phase 1" in said(call(wf, "--json", "claude", "-C", wf.root, "session-start", "--new", cwd=".."))
    wf.write("workflow.toml", "hooks = ")
    assert hook(wf, "session-start") is None


def test_a_diary_or_a_plain_folder_is_left_alone(folder):
    folder.write("JOURNAL.md", "# Dear diary\n")
    assert hook(folder, "session-start") is None
    assert call(folder, "claude", "session-start", "-C", folder.root) is None
    assert os.listdir(folder.root) == ["JOURNAL.md"]


def test_either_switch_turns_hooks_off(wf):
    assert hook(wf, "session-start", env={"WORKFLOW_HOOKS": "off"}) is None
    wf.write("workflow.toml", "hooks = false\n")
    assert hook(wf, "session-start") is None


def test_an_unreadable_journal_is_mentioned_once(wf):
    wf.write("JOURNAL.md", wf.read("JOURNAL.md").encode() + "\n現象\n".encode("cp950"))
    assert "cannot be read" in edit(wf)
    assert edit(wf) == ""


def test_recall_puts_failures_first_and_says_each_thing_once(wf):
    events = [("Blocked", "FAIL"), ("Wrong", "FAIL"), ("Older", "PASS"), ("Newest", "PASS")]
    wf.log_many({"title": t, "verdict": v, "cause": "Banned\nIP " * 99, "artifacts": ["src/a.py"]} for t, v in events)
    wf("retract", "2")
    assert edit(wf, "a.py") == ""
    assert said(hook(wf, "post-edit", tool_name="read_file", tool_input={"filePath": "src/a.py"})) == ""
    first, second = edit(wf, "src/a.py").split("\n")
    assert "#1 FAIL Blocked — Banned IP" in first
    assert len(first) < 200
    assert second.endswith("#4 PASS Newest")
    assert edit(wf, "src/a.py") == ""
    assert "Blocked" in edit(wf, "src/a.py", session_id="another")
    assert "Phase 1" in said(hook(wf, "session-start", source="compact"))
    assert "Blocked" in edit(wf, "src/a.py")


def test_hooks_that_race_speak_once_between_them(wf):
    wf("log", "Blocked", "--verdict", "FAIL", "--artifacts", "a.py")
    with ThreadPoolExecutor(6) as pool:
        assert sum(map(bool, pool.map(lambda _: edit(wf), range(6)))) == 1
        assert sum(map(bool, pool.map(lambda _: hook(wf, "session-start"), range(2)))) == 1


def test_the_brief_follows_a_compaction_that_takes_no_reply(wf):
    assert hook(wf, "pre-compact", "gemini") is None
    assert "Phase 1" in edit(wf, host="gemini")
    hook(wf, "pre-compact", "gemini")
    assert edit(wf, host="gemini") == ""


def test_drift_is_told_once_and_only_of_a_known_model_on_the_main_thread(wf):
    wf("task", "edit", "T1", "--criticality", "high")
    wf("log", "Earlier", "--model", "claude-haiku-4-5")
    assert "drift" not in said(hook(wf, "session-start"))
    assert edit(wf) == edit(wf, model="claude-opus-4-6") == edit(wf, model="claude-haiku-4-5", agent_id="a") == ""
    assert "claude-haiku-4-5 is weaker" in edit(wf, model="claude-haiku-4-5")
    assert edit(wf, model="claude-haiku-4-5-20251001") == ""
    assert "is weaker" in said(hook(wf, "session-start", session_id="new", model="claude-sonnet-5"))
    assert edit(wf, session_id="new") == ""


def test_a_report_names_an_events_model_while_it_is_recent_and_unrivalled(wf):
    hook(wf, "session-start", model="claude-opus-5[1m]")
    edit(wf, model="claude-haiku-4-5", agent_id="a")
    assert logged_model(wf) == "claude-opus-5[1m]"
    assert wf.json("log", "Named", env={"WORKFLOW_MODEL": "m"})["event"]["model"] == "m"
    for rival in ({"model": "gpt-5.4"}, {}):
        hook(wf, "session-start", session_id="rival", **rival)
        assert logged_model(wf) == "unknown"
        hook(wf, "session-end", session_id="rival")
    assert logged_model(wf) == "claude-opus-5[1m]"
    for report in wf.root.glob(".workflow_cache/sessions/*/model"):
        os.utime(report, (0, report.stat().st_mtime - 3600))
    assert logged_model(wf) == "unknown"


def test_the_transcript_names_the_model_when_the_payload_does_not(wf):
    turns = [("claude-opus-5", False), ("claude-haiku-4-5", True), ("<synthetic>", False)]
    rows = [json.dumps({"type": "assistant", "isSidechain": side, "message": {"model": m}}) for m, side in turns]
    wf.write("t.jsonl", "\n".join([*rows, '{"type": "assistant", "message": {"model": "cut sh']))
    hook(wf, "session-start", source="resume", transcript_path=str(wf.root / "t.jsonl"))
    assert logged_model(wf) == "unknown"
    edit(wf, transcript_path=str(wf.root / "t.jsonl"))
    assert logged_model(wf) == "claude-opus-5"


def test_notes_on_old_sessions_make_way(wf):
    for number in range(60):
        wf.write(f".workflow_cache/sessions/{number}/said-1", "")
    hook(wf, "session-start", model="gpt-5.4")
    assert len(os.listdir(wf.root / ".workflow_cache/sessions")) == 32
    assert logged_model(wf) == "gpt-5.4"


def lose_entries(folder, *flags):
    folder("init", "--flat", *flags)
    before = folder.read("JOURNAL.md")
    folder.log_many({"title": f"Result {number}"} for number in range(200))
    folder.write("JOURNAL.md", before)


@pytest.mark.parametrize(
    ("language", "warning"),
    [("en", "entries that were in the journal are gone (200)"), ("zh-TW", "日誌裡有紀錄不見了（200 筆）")],
)
def test_a_session_is_told_once_that_entries_have_vanished(folder, language, warning):
    lose_entries(folder, "--lang", language)
    told = said(hook(folder, "session-start", source="startup"))
    assert (told.count(warning), " check --restore`" in told) == (1, True)
    assert edit(folder) == ""
    assert warning not in said(hook(folder, "session-start", source="resume"))
    assert warning in said(hook(folder, "session-start", source="startup", session_id="another"))


def test_many_notices_neither_swell_the_reply_nor_hide_that_entries_have_vanished(folder):
    lose_entries(folder)
    folder.write("workflow.toml", "".join(f"{'x' * 900}{number} = 1\n" for number in range(100)))
    told = said(hook(folder, "session-start"))
    assert "are gone (200)" in told
    assert told.endswith(" check` lists every problem")
    assert len(told) < 3000
    assert edit(folder) == ""


def test_a_hook_imports_nothing_heavy(wf):
    imports = wf.run("hook", "claude", "session-start", python=["-S", "-X", "importtime"]).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "workflow_journal.brief.brief" in loaded
    assert not loaded & {"typing", "pathlib", "dataclasses", "subprocess", "shutil", "shlex", "yaml", "mcp"}
    assert {name.rpartition(".")[2] for name in loaded if ".features.hosts." in name} == {"hooks", "table"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh and links")
def test_the_plugin_runs_its_own_copy_with_whichever_python_there_is(wf, tmp_path):
    plugin, market, hooks = (
        json.loads((REPOSITORY / name).read_bytes())
        for name in (".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", "hooks/hooks.json")
    )
    assert (plugin["name"], plugin["version"]) == (market["plugins"][0]["name"], __version__)
    (tmp_path / "python").symlink_to(sys.executable)
    command = hooks["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    env = {"PATH": str(tmp_path), "CLAUDE_PLUGIN_ROOT": str(REPOSITORY)}
    done = subprocess.run([shutil.which("sh"), "-c", command], cwd=wf.root, env=env, input=b"", capture_output=True)
    assert "Phase 1" in said(json.loads(done.stdout))
