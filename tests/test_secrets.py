import json

import pytest

from workflow_journal.core.masking import mask

BODY = "a1B2c3D4e5" * 4  # Joined at run time, so that no scanner takes this file for a leak.


def holders(wf, text):
    paths = (path for path in wf.root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return [path.name for path in paths if text.lower().encode() in path.read_bytes().lower()]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("金鑰是AKIA" + "Q7" * 8 + "喔", "金鑰是[MASKED]喔"),
        (f"aws_secret_access_key = {BODY}", "aws_secret_access_key = [MASKED]"),
        *((f"({start}{BODY})", "([MASKED])") for start in ("ghp_", "github_pat_", "sk-", "sk-ant-", "hf_", "sk_live_")),
        (f"xoxb-1234-{BODY} AIza{BODY[:35]}", "[MASKED] [MASKED]"),
        (f"Authorization: Bearer eyJ{BODY}.eyJ{BODY}.{BODY}", "Authorization: Bearer [MASKED]"),
        (f"\x1b[32mghp_{BODY} a\\nghp_{BODY} t%3Dghp_{BODY}", "\x1b[32m[MASKED] a\\n[MASKED] t%3D[MASKED]"),
        ("mysql://root:Xk3/9fQ+z@db/x redis://me:1234#ab@h", "mysql://root:[MASKED]@db/x redis://me:[MASKED]@h"),
        ("-----BEGIN PRIVATE" + f" KEY-----\n{BODY}\n\nMore notes", "[MASKED]\n\nMore notes"),
        ("postgres://app:p@ss:w0rd@db:5432/x", "postgres://app:[MASKED]@db:5432/x"),
        ("https://h/x?user=a&password=abc&n=1", "https://h/x?user=a&password=[MASKED]&n=1"),
        ("a\n-----BEGIN RSA PRIVATE" + f" KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----\nb", "a\n[MASKED]\nb"),
    ],
)
def test_known_shapes_are_masked(text, masked):
    assert mask(text)[0] == masked
    assert mask(masked)[1] == []


@pytest.mark.parametrize(
    "text",
    [
        "commit 4bfd8f9e" + "0" * 32,
        "79c429dc-a147-4d87-ad9b-7eed06d64da1",
        "task-" + "ab12" * 10,
        "https://host:8080/@me and ssh://git@host:22/x and http://h:80?to=a@b",
        "It must start with -----BEGIN OPENSSH PRIVATE" + " KEY----- or ssh refuses.\n\nMore notes",
        "網址http://localhost:8080，聯絡bob@x.com http://localhost:8080|me@x.com git+ssh://git@host:org/repo@v1",
        "the bearer of_a_rather_long_name_indeed",
    ],
)
def test_hashes_and_ordinary_text_stay(text):
    assert mask(text) == (text, [])


def test_every_way_in_is_masked_and_the_user_is_told(wf):
    secret = "ghp_" + BODY
    wf.append("TASKS.md", f"- [ ] Rotate {secret}\n")
    wf.write("PROJECT_STATE.md", f"Not ours: {secret}")
    assert "masked a GitHub token" in wf.run("note", secret).stderr
    wf.log_many([dict.fromkeys(("title", "cause", "slides", "tags", "artifacts", "model", "author"), secret)])
    assert holders(wf, secret) == []
    wf.append("JOURNAL.md", f"\n### Event #2 — Typed\n\n{secret}\n")
    [problem] = wf.json("check", exits=1)["problems"]
    assert (problem["rule"], problem["line"]) == ("secret", len(wf.read("JOURNAL.md").splitlines()))


@pytest.mark.parametrize("secret", ["Zq8hunter", 'pa"ss_<!--w*rd9', "密碼八八八"])
def test_redact_reaches_every_file_and_cache(wf, secret):
    event = wf.json("log", f"Key {secret}", "--cause", f"a\n{secret}b", "--slide", secret, "--artifacts", secret)[
        "event"
    ]
    wf("blocker", f"Rotate {secret}")
    wf("phase", "name", secret)
    wf("deck")
    wf("phase", "close")
    old_buffer = wf.read("JOURNAL.md")
    wf("note", f"Dropped {secret}")
    wf.write("JOURNAL.md", old_buffer)
    outcome = wf.json("redact", secret)
    assert holders(wf, secret) == holders(wf, secret[-3:] + "b") == []
    assert [(one["id"], one["cause"]) for one in outcome["events"]] == [(event["id"], "a\n[REDACTED]b")]
    assert outcome["rebuild"] == ["_ppt_workspace/phase1.pptx"]
    assert [path.name for path in wf.root.glob("experiments/phase*")] == ["phase1_redacted.md"]
    assert "git history" in outcome["warning"]
    assert "Text redacted: #1" in wf.read("JOURNAL.md")
    assert wf.items("blocker") == ["Rotate [REDACTED]"]
    assert wf("check", "--restore") == "No problems.\n"
    assert wf.items("note") == ["Dropped [REDACTED]"]
    assert secret not in json.dumps(wf.events(), ensure_ascii=False)


@pytest.mark.parametrize("text", ["Cause", "Event #1", "added", "opened", "ab", ""])
def test_redact_refuses_what_would_wreck_the_journal(wf, text):
    wf("log", "A", "--cause", "b")
    wf.refuses("redact", text)
