"""Well-known shapes of credentials. Hashes and UUIDs match none of them."""

from __future__ import annotations

import re

MASK = "[MASKED]"

# What it is, cheap signs of it in lower case, and its pattern. Compiling every pattern would take a
# tenth of a `log`, so only those whose sign is present are. Group 1, if any, is the secret part.
_SHAPES = (
    (
        "a private key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:"
        r"(?=\\[rn]|[ ]*\n|\W{0,9}[\w+/]{16})(?:(?!-----)[\s!-~])++-----END [A-Z0-9 ]{0,50}-----"
        r"|(?:(?:\s|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}|[A-Z][A-Za-z-]+: \S+))+)",  # A key that was cut short.
    ),
    ("an AWS access key", ("akia", "asia"), r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    (
        "an AWS secret",
        ("secret", "session"),
        r"(?i:secret[_ -]?(?:access[_ -]?)?key|session[_ -]?token)[\"'\s]{0,40}[:=： ][\"'\s]{0,40}"
        r"(?![0-9a-f]{40}\b)([A-Za-z0-9/+=]{40,})",
    ),
    (
        "a GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_"),
        r"(?:gh[pousr]|github_pat)_\w{30,}",
    ),
    ("a GitLab token", ("glpat-",), r"glpat-[\w-]{20,}"),
    ("a Slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-\d[\w-]{10,}"),
    ("a webhook", ("hooks",), r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,})"),
    ("an API key", ("sk-",), r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{32,})"),
    ("a Stripe key", ("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    (
        "a Google credential",
        ("aiza", "ya29.", "gocspx-"),
        r"AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",
    ),
    ("an access token", ("hf_", "npm_", "gsk_"), r"(?:hf|npm|gsk)_[A-Za-z0-9]{30,}"),
    ("a PyPI token", ("pypi-age",), r"pypi-AgE[\w-]{30,}"),
    ("a SendGrid key", ("sg.",), r"SG\.[\w-]{16,32}\.[\w-]{16,}"),
    ("an Azure key", ("key=",), r"(?:Account|SharedAccess)Key=([A-Za-z0-9/+=]{40,})"),
    ("a JSON web token", ("eyj",), r"(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*"),
    ("a bearer token", ("bearer ",), r"(?i:bearer) (?=[A-Za-z_.~+/-]{0,80}\d)([\w.~+/-]{20,}=*)"),
    ("a Basic credential", ("authorization",), r"(?i:authorization: basic) ([A-Za-z0-9+/]{8,}=*)"),
)
_SHAPE_BY_SIGN = {sign: (kind, pattern) for kind, signs, pattern in _SHAPES for sign in signs}
# A secret starts a word, or follows a colour code, a `\n` spelled out, or a `%3D`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\dm)|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_URL_PASSWORDS = (
    r"://[\w.%+@-]{0,256}:(?!\d{1,5}[^\w#@!$%^&*+=.-]|\$|\[MASKED\])([!-.0-~]{1,256})@",
    r"://[\w.%+-]{0,256}:(?!\d{1,5}\W|\$|\[MASKED\])([!-?A-~]{1,256})@",  # With a slash in it.
    r"(?i)[?&;](?:password|passwd|pwd|access_token|api_?key|client_secret)=(?!\$|\[MASKED\])([^\s&;#\"']+)",
)


def mask(text: str) -> tuple[str, list[str]]:
    """The text without its secrets, and what kinds they were."""
    lower = text.lower()
    likely = dict.fromkeys([_SHAPE_BY_SIGN[sign] for sign in _SHAPE_BY_SIGN if sign in lower])
    patterns = [(kind, f"{_START}(?:{pattern})") for kind, pattern in likely]
    if "://" in text:
        patterns += [("a password in a URL", pattern) for pattern in _URL_PASSWORDS]
    kinds = []
    for kind, pattern in patterns:
        text, count = re.subn(pattern, _masked, text, flags=re.ASCII)
        kinds += [kind] if count else []
    return text, kinds


def _masked(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
