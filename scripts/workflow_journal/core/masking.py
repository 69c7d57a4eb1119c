"""Hiding credentials in text. They are known by their shape, or by the label that stands before them.

Compiling the patterns would take a tenth of a `log`, so they are loaded only for text that has a sign of needing them.
"""

from __future__ import annotations

from collections.abc import Iterator

MASK = "[MASKED]"

# Every shape has sixteen letters, digits or joiners in a row, and few words do.
_AS_WORDS = bytes(b"w "[not (bytes([code]).isalnum() or code in b"_+~-")] for code in range(256))
_LONG_WORD = b"w" * 16

_LABELS = (
    *("password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "credential", "credentials"),
    *("auth", "sig", "signature", "密碼", "密码", "口令", "金鑰", "密鑰", "密钥", "私鑰", "私钥", "權杖", "令牌"),
)
_AFTER_LABEL = (*"=:\"'`*]>\\：＝是為为", "?=", ".=", "string")
_PLACES = (
    "curl ",
    "mysql",
    "mariadb",
    "sshpass",
    "redis-cli",
    " login ",
    "identified ",
    "authorization",
    "env ",
    "cookie:",
)


def mask(text: str, *, by_label: bool = True) -> tuple[str, list[str]]:
    """The text without its secrets, and what kinds they were. Masking the result again changes nothing.

    In source code a label is too weak a sign to raise an alarm on, so callers that do turn `by_label` off.
    """
    kinds = []
    while found := sorted(_secrets(text, by_label), key=lambda one: one[0]):
        pieces, done = [], 0
        for start, end, kind in found:
            if start >= done:
                pieces += [text[done:start], MASK]
                kinds.append(kind)
            done = max(done, end)
        text = "".join(pieces) + text[done:]
    return text, list(dict.fromkeys(kinds))


def mask_bytes(content: bytes) -> bytes:
    """Bytes that are not UTF-8 stay as they are."""
    return mask(content.decode(errors="surrogateescape"))[0].encode(errors="surrogateescape")


def _secrets(text: str, by_label: bool) -> Iterator[tuple[int, int, str]]:
    """Where each starts and ends, and what it is. Of two that start together, the first names the kind."""
    lower = text.lower()
    if _LONG_WORD in text.encode(errors="replace").translate(_AS_WORDS):
        from .secret_shapes import shaped

        yield from shaped(text)
    if ("://" in text and ("@" in text or "?" in text)) or any(sign in lower for sign in _PLACES):
        from .secret_labels import placed

        yield from placed(text)
    if by_label and _has_label(lower):
        from .secret_labels import labelled

        yield from labelled(text, _LABELS)


def _has_label(lower: str) -> bool:
    """Whether one of the words may be given a value, as in `token=…` or `--token …`, but not in `tokens=4200`."""
    rests = (rest for label in _LABELS if label in lower for rest in lower.split(label)[1:])
    has_flags = "--" in lower
    return any(rest.lstrip(" \t").startswith(_AFTER_LABEL) or (has_flags and rest[:1] == " ") for rest in rests)


def is_secret(name: str, value: object) -> bool:
    """Whether an option's or a parameter's name says that its value is a secret."""
    if not name.lower().endswith(_LABELS):
        return False
    from .secret_labels import is_secret_setting

    return is_secret_setting(name, value)
