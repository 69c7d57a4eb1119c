import pytest

from workflow_journal.changes.drift import is_same, normalise


@pytest.mark.parametrize(
    "spelling",
    [
        *("claude-opus-4-6", "Opus 4.6", "claude-opus-4-6[1M]", "claude-opus-4-6@20260205", "claude-4.6-opus"),
        *("us.anthropic.claude-opus-4-6-20260205-v1:0", "anthropic/claude-opus-4.6", "claude-opus-4-6-thinking-max"),
    ],
)
def test_spellings_of_one_model(spelling):
    assert normalise(spelling) == "opus-4-6"


def test_no_prefix_makes_two_models_one():
    assert not is_same(normalise("opus-4"), normalise("opus-4-6"))
    assert not is_same(normalise("gpt-5.4"), normalise("gpt-5.4-mini"))
    assert is_same(normalise("opus[1m]"), normalise("claude-opus-4-6"))


def drift(wf, model):
    done = wf.run("guard", "--model", model, "--json", exits=None)
    assert done.returncode == (10 if '"drift": true' in done.stdout else 0)
    return wf.json("checkpoint", "compare", "--model", model, exits=done.returncode)["direction"]


def test_the_task_in_hand_sets_the_tier(wf):
    assert drift(wf, "claude-haiku-4-5") is None
    wf("task", "add", "Glue", "--criticality", "medium")
    wf("task", "start", "T3")
    assert 'next_model_suggested: "sonnet"' in wf.read("CHECKPOINT.md")
    models = ("claude-haiku-4-5", "claude-sonnet-4-6", "claude-opus-4-6", "gpt-5.4", "unknown", "human")
    assert [drift(wf, model) for model in models] == ["weaker", None, "dearer", None, None, None]
    wf.write("workflow.toml", '[models]\nstrong = ["gpt-5.4", "opus"]\n[policy.bootstrap]\nmedium = "strong"')
    assert [drift(wf, model) for model in models[1:4]] == ["weaker", None, None]


def test_a_pin_holds_until_it_is_released_and_the_scripts_exit_10(wf):
    wf("log", "Work", "--model", "claude-opus-4")
    wf(".", "update", "--next-model", "opus-4-6", script="checkpoint.py")
    assert "====" in wf(".", script="model_guard.py", exits=10)
    assert wf.json(".", "status", script="checkpoint.py")["drift"]
    wf(".", "status", "--strict", script="checkpoint.py", exits=10)
    assert "Model drift: claude-opus-4 is not the model that was pinned: opus-4-6" in wf("brief")
    assert not wf.json("checkpoint", "update", "--model", "claude-opus-4-6-20260205")["drift"]
    assert wf.json("checkpoint", "update", "--next-model", "auto")["next_model_suggested"] is None


def test_tokens_counts_chinese_dearer_and_names_the_remedy(wf):
    wf.log_many([{"title": "A long journal costs nothing at start"}] * 200)
    wf.write("AGENTS.md", "a word " * 200)
    wf.write("CLAUDE.md", "每個中文字都算" * 200)
    costs = {row["file"]: row["tokens"] for row in wf.json("tokens")["files"]}
    assert costs["CLAUDE.md"] > 1400 > 4 * costs["AGENTS.md"]
    wf.write("workflow.toml", "token_threshold = 1000")
    assert "TOKEN BLOAT — CLAUDE.md: move detail" in wf(".", script="token_stats.py", exits=11)


@pytest.mark.parametrize("name", ["_workflow", "_internal_experiments"])
def test_tokens_finds_the_oldest_layouts(folder, name):
    folder.write(f"{name}/JOURNAL.md", "紀錄" * 2000)
    assert folder.json("tokens", exits=11)["files"][0]["file"] == f"{name}/JOURNAL.md"
