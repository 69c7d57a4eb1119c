"""Credentials of no known shape, told by the label before them or by their place in a command.

A mask is for good, so the value has a say too: a word, a number, a name or a piece of code stays.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_JUDGED = 200  # Characters of a value. Reading on past every label would take quadratic time.

_AFTER_LABEL = (
    r"""(?:(?:\\?["'`]\]?|\*\*)?(?:(?:: ?| )str(?:ing)?(?= ?=))?"""  # The end of a quoted name, or its type.
    r"(?P<joint>[ \t]{0,20}(?:=>|:{0,3}=(?!=)|[?.]=|:(?!:)|[：＝]|[是為为][:：]?)(?:\*\* )?[ \t]{0,20})"
    r"""|(?P<loose>["'], ?(?=["'])|" value=|>\s{0,20}(?=[^<\s]{1,200}\s{0,20}</)| ))"""
)
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_QUOTED = r"""(\\?["'`]|[「“])((?:(?!\1)(?:\\.|[^\n」”]))*+)(?:\1|[」”])"""
# Up to a space, a quote, Chinese, or the next pair of a query or of a connection string.
_BARE = (
    r"""(?:(?![&;,](?:[\s"'`&)}\]\u2000-\uffff]|$|[\w .-]{1,30}[=:])|\\[nrt"']|</)"""
    r"""[^\s"'`\x00-\x1f\u2000-\uffff])*+"""
)

_PASSWORD = (
    r"(?i)(?:passw(?:or)?d|passphrase|pwd|密碼|密码|口令"
    r"|(?:db|sql|pg|redis|mongo|smtp|mail|ftp|ssh|user|admin|root|auth|default|store|key|wifi)[_.-]?pass)\Z"
)
_KEY = (
    r"(?i)(?:(?:api|access|secret|private|signing|encryption|licen[sc]e|master|account|subscription|app|client|auth|admin)"
    r"[_. -]?key|(?:api|access|auth|refresh|session|bot|private|bearer)[_. -]?token|\w[_.-]?secret|[鑰钥杖牌])\Z"
)
_VAGUE = r"(?:(?i:token|secret|credentials?|auth)|_KEY)\Z"
_NOT_SECRET = (
    r"(?i)(?:(?:public|pub|site|cache|sort|primary|foreign|partition|row|object|s3|idempotency|host|gpg)[_. -]?key"
    r"|(?:page|next|starting|continuation|sync|cancel|client|request|change|update|publickey)[_. -]?token"
    r"|(?:eos|bos|pad|unk|sep|cls|mask)[_. -]?token|bypass|公開金鑰)\Z"
)
_STAND_INS = (  # What people write in place of a secret, or about one.
    r"\$[{(]|\$[a-z_][\w:.]*$|\$2[aby]\$|\$argon|%\w+%|%\(\w+\)|%s$|.*(?:\$\{|\{[\w.!]*\})",  # A variable, or a hash.
    r"""[<{\[(][\w ./|{<$"',:-]*[>}\])]*$|\W*$|.*(?:\[MASKED\]|\[REDACTED\]|\*\*\*|xxx|\.\.\.|…)""",  # A blank.
    r".*(?:your|example|placeholder)|--?[a-z-]+(?:=|$)|\\[a-z]+$|[,)+][\w.]*[,(+]$",
    r"(?:~|\.\.?|[a-z]:)[/\\][\w.-]+(?:[/\\]|$)|/(?-i:[a-z][a-z0-9_.-]*)(?:/|$)|/Users/|[a-z+]+://|arn:",  # A place.
    r"[\w./\\-]+\.(?:pem|key|pub|crt|p12|pfx|jks|json|ya?ml|toml|txt|env|md|py|[jt]s)(?::\d+)?$",
    r"[\w.-]+@[\w-]+\.[a-z]+$|#\d+$|[v^~]?\d+(?:[.:/-]\d+)+$",  # An address, an issue, a version or a date.
    r"(?:sha|md|aes|rsa|utf|base|argon|pbkdf|ed|oauth|hs|rs)-?\d{1,5}(?:[a-z]{0,2}|[_-][a-z]+\d*)$",  # A method.
    r"\d[\d.]{0,5}(?:[mnuµ]?s|[hd%+]|[kmg]b?|-?(?:bit|byte|char|day)s?)$",  # A measure.
)
_STAND_IN = "(?i)" + "|".join(_STAND_INS)
_CODE = (
    r"[*&!]{0,2}(?:[a-z_]\w*|[A-Z][A-Za-z]*)(?:(?:\??\.|->|::)[A-Za-z_]\w*)+(?:$|[(\[),:])"  # `args.pw`
    r"|(?:_*[A-Z]?[a-z]{2,}+\d{0,3}|_*[A-Z]{2,}+)++(?:[(\[](?:$|[\w.*]+(?:$|[(\[)\],=])|\))|\|None)"  # `read_pw(path)`
)
_WORDS = (  # A number, or a name in any case, as `getUserById` or `Ed25519Key` is.
    r"\d{1,20}|(?:(?:[A-Z][A-Za-z]{1,4}\d{1,5}(?=[A-Z][a-z]{2}))?(?:^[a-z]|[A-Z])[a-z]{2,22}+"
    r"|[A-Z]{2,12}(?![a-z])|Id|By|To|Of|In|Is|On)++\d{0,4}"
)
_STATES = (
    "none null nil true false yes empty unset undefined required optional missing expired invalid valid wrong correct "
    "incorrect changed rotated revoked reset hidden masked redacted disabled enabled string text value prompt stdin "
    "hashed encrypted bcrypt scrypt unknown default"
)

# A cheap sign in lower case, what it is, and its pattern, whose last group is the secret.
_ARGUMENTS = r"(?:[^\n|;&]|\\\n){0,300}?\s"
_WORD = r"""["']?([^\s"'`\u2000-\uffff]{3,200})"""
_PLACES = (
    ("://", "a password in a URL", r"://[\w.%+@-]{0,256}:(?!\d{1,5}[^\w#@!$%^&*+=.-])([!-.0-~]{1,256})@"),
    ("://", "a password in a URL", r"://[\w.%+-]{0,256}:(?!\d{1,5}\W)([!-?A-~]{1,256})@"),  # With a slash in it.
    (
        "=",
        "a password in a URL",
        r"(?i)[?&](?:password|passwd|pwd|access_token|api_?key|client_secret)=([!$%(-:=-~]{3,})",
    ),
    (
        "curl ",
        "a password",
        rf"""\bcurl(?=\s){_ARGUMENTS}(?:-[a-zA-Z]{{0,4}}u|--user)[ =]*["']?[\w.@$-]{{0,99}}:{_WORD}""",
    ),
    ("mysql", "a password", rf"\bmysql(?:dump|admin)?(?= -|\s\w+ -){_ARGUMENTS}-p(?!assword|ort|\d+:){_WORD}"),
    ("mariadb", "a password", rf"\bmariadb(?:-dump|-admin)?(?= -){_ARGUMENTS}-p(?!assword|ort|\d+:){_WORD}"),
    ("env ", "a password", rf"\bENV \w{{0,40}}(?:PASSWORD|SECRET|TOKEN|API_KEY) +{_WORD}"),  # In a Dockerfile.
    (
        "cookie:",
        "a secret",
        r"(?i)\bcookie: (?:[^\n]{0,200}?; )?[\w.-]{0,20}(?:session|sess|sid|auth)\w{0,9}=([\w%.+/=-]{16,})",
    ),
    ("sshpass", "a password", rf"\bsshpass -p ?{_WORD}"),
    ("redis-cli", "a password", rf"\bredis-cli(?= -){_ARGUMENTS}-a {_WORD}"),
    (" login ", "a password", rf"\b(?:docker|podman|az) login(?=\s){_ARGUMENTS}-p {_WORD}"),
    (" login ", "an API key", r"\bwandb login (?:--relogin )?([0-9a-f]{40})\b"),
    ("identified ", "a password", r"(?i)(?:['`\"]\s+|(?-i:(?=ID)))identified (?:with \w{1,40} )?by '([^'\n]{3,200})'"),
    (
        "authorization",
        "a Basic credential",
        r"""(?i)authorization["']?: ?["']?basic ((?-i:(?![a-z]+\b))[a-z0-9+/]{8,}=*)""",
    ),
    (
        "authorization",
        "an access token",
        r"""(?i)\bauthorization["']?: {0,4}["']?(?:(?:bearer|bot|(?:api-?)?(?:key|token)) |(?!aws4))"""
        r"""(?=[a-z_.-]{0,40}\d)([\w.~+/-]{12,}=*)""",
    ),
)


def is_secret_setting(name: str, value: object) -> bool:
    """Of an option or a parameter, whose name says more than a label in prose does. `max_token=512` is none."""
    if isinstance(value, bool) or value in (None, ""):
        return False
    if re.search(_PASSWORD, name) or re.search(_KEY, name):
        return not re.search(_NOT_SECRET, name)
    if re.search(r"(?i)(?:^|[_.-])(?:key|pass)\Z", name):  # As often a column, such as `label_2`, as a credential.
        is_odd = re.search(r"\d[A-Za-z]|[a-z]\d{3}|[^\w./-]", str(value)) and len(str(value)) > 7
        return bool(is_odd) and not re.search(_NOT_SECRET, name)
    is_count = isinstance(value, float) or (isinstance(value, int) and abs(value) < 100_000)
    return not is_count and bool(re.search(_VAGUE, name)) and not re.search(_NOT_SECRET, name)


def placed(text: str) -> Iterator[tuple[int, int, str]]:
    lower = text.lower()
    for sign, kind, pattern in _PLACES:
        for match in re.finditer(pattern, text, re.ASCII) if sign in lower else ():
            if not re.match(_STAND_IN, match[1]) and match[1].lower() not in ("pass", "passwd", "password"):
                yield *match.span(1), kind


def labelled(text: str, labels: Iterable[str]) -> Iterator[tuple[int, int, str]]:
    done = 0
    for label in re.finditer(f"(?i)(?P<label>{'|'.join(labels)}){_AFTER_LABEL}", text):
        if label.start() < done:
            continue
        start, end, is_quoted = _value(text, label.end(), label.end() + _JUDGED)
        if end - start >= 3 and (kind := _kind(label, text[start:end], is_quoted)):
            start, done, _ = _value(text, label.end(), len(text))
            yield start, done, kind


def _value(text: str, start: int, limit: int) -> tuple[int, int, bool]:
    """Where the value after a label starts and ends, and whether it is in quotes."""
    if quoted := re.compile(_QUOTED).match(text, start, min(limit, start + 20 * _JUDGED)):
        return *quoted.span(2), True
    start += text.startswith(('"', "'"), start) and text[start + 1 : start + 2].isalnum()  # Its end is out of sight.
    bare = re.compile(_BARE).match(text, start, limit)
    return start, start + len(bare[0].rstrip(".,:;)]}>|") if bare else ""), False


def _kind(label: re.Match[str], value: str, is_quoted: bool) -> str | None:
    """What the value is, if it is a secret. The vaguer the label, the more the value must look like one."""
    text, joint, loose = label.string, label["joint"], label["loose"] or ""
    words = text[max(0, label.start() - 40) : label.end("label")]
    before = text[max(0, label.start() - 40) : label.start()].rstrip(_NAME_CHARACTERS)
    name = words.removeprefix(before)
    is_set = joint == "=" and not text.startswith((",", ")"), label.end() + len(value))  # Not a call's argument.
    is_variable = is_set and name.isupper()

    if loose == " " and not (name.startswith("--") or (is_quoted and name == "PASSWORD")):  # An option, or SQL.
        return None
    if re.search(_NOT_SECRET, words) or (joint == ":" and before.endswith(":")):  # The latter is as in an ARN.
        return None
    if re.match(_STAND_IN, value) or (not is_quoted and _is_code(value, is_set)):
        return None
    if "," in loose:  # Most such pairs are only a list of names.
        is_secret = name.isupper() and _is_random(value)
    elif re.search(_PASSWORD, words):
        return "a password" if _is_password(value, is_set or is_quoted, is_variable) else None
    elif is_variable and name.endswith("SECRET"):
        is_secret = _is_password(value, is_literal=True, is_variable=True)
    elif re.search(_KEY, words):
        is_secret = " " not in value and (_is_random(value) or _is_mixed(value))
    else:
        in_query = before.endswith(("?", "&", "&amp;")) and not (name == "key" and "/" in value)  # A file in a bucket.
        is_secret = bool(in_query or re.search(_VAGUE, name)) and _is_long_key(value)
    return "a secret" if is_secret else None


def _is_code(value: str, is_set: bool) -> bool:
    """`NAME=value` is how a shell or a settings file has it, so there it takes more than a bracket to be code."""
    if re.match(_CODE, value):
        return not _is_random(value) or "(" in value or "[" in value
    return not is_set and bool(re.match(r"\(|[\w.]+[(\[][\w.\[({]*(?:$|[),])", value))


def _is_password(value: str, is_literal: bool, is_variable: bool) -> bool:
    """Plain words count only where nothing but a value can stand, since `password: required` is a remark."""
    if value.lower() in _STATES.split() or re.search(r"[\u2e80-\uffff]", value):
        return False
    if " " in value:
        return is_variable
    if value.isdecimal():
        return len(value) >= 4
    if re.fullmatch(r"[A-Za-z_/-]+[!?]?", value) and not _is_random(value):
        is_name = re.search(r"(?i:pass|pwd|secret)|^[A-Z_]+$", value)
        return is_variable or (is_literal and not is_name)
    return is_literal or len(value) >= 6


def _is_random(value: str) -> bool:
    """Whether part of it is neither words nor a name such as `resnet50_v2`."""
    for run in re.findall("[A-Za-z0-9]{8,}", value):
        turns = re.findall(r"\d(?=\D)|\D(?=\d)|[a-z](?=[A-Z])|[A-Z](?=[A-Z][a-z])", run)
        if (len(run) >= 16 or len(turns) >= 3) and not re.fullmatch(_WORDS, run):
            return True
    return bool(re.fullmatch(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){4}[0-9a-f]{8}", value))


def _is_long_key(value: str) -> bool:
    return len(value) >= 12 and " " not in value and _is_random(value)


def _is_mixed(value: str) -> bool:
    """With symbols or digits among its letters. The name of a type, such as `Ed25519Key`, is not."""
    if len(value) >= 12 and re.search(r"\w[!@#$%^&*]+\w", value):
        return True
    runs = re.findall("[A-Za-z0-9]{6,}", value)
    return any(not (run.isalpha() or run.isdecimal() or re.search(r"\d(?:[A-Z][a-z]{2,})+$", run)) for run in runs)
