"""A declared command and its inputs, as the arguments, folder and environment of a process."""

from __future__ import annotations

import os
import sys

from ...core.errors import BadInput, did_you_mean
from ...core.records import Json, Record
from ...core.text import Message
from ...workspace.paths import stored_path, within
from .declared import Declared

_MINIMAL = frozenset(
    {"PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TEMP", "TMP", "TERM", "NO_COLOR", "CI"}
    | {"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA"}
    | {"PROGRAMDATA", "PROGRAMFILES", "HOMEDRIVE", "HOMEPATH", "VIRTUAL_ENV", "CONDA_PREFIX"}
)
_BOOLEANS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}


class Invocation(Record):
    argv: list[str]  # For a shell command, its one line.
    shell: bool
    folder: str
    environment: dict[str, str]
    inputs: dict[str, str]  # As given, with secret ones hidden.
    secrets: list[str]


def invocation(command: Declared, root: str, given: dict[str, str]) -> Invocation:
    specs, folder = command.get("inputs"), os.path.normpath(os.path.join(root, command.get("cwd")))
    if unknown := next((name for name in given if name not in specs), None):
        advice = (
            did_you_mean(unknown, list(specs))
            if specs
            else Message("declare it under [commands.{name}.inputs]", name=command.name)
        )
        raise BadInput("bad-input", "`{name}` has no input `{unknown}`", advice, name=command.name, unknown=unknown)
    values = {f"{{{name}}}": _value(name, spec, given.get(name), root, folder) for name, spec in specs.items()}
    for slot in values:
        if any(slot in word and slot != word for word in (*command.get("argv"), command.get("cmd"))):
            where = f"{command.file}:{command.line}"
            raise BadInput(
                "bad-settings",
                "{where}: {slot} is only part of an argument",
                "make it a whole one in argv",
                where=where,
                slot=slot,
            )
    argv = [word for part in command.get("argv") if (word := values.get(part, part)) is not None]
    environment, shell = _environment(command, root, folder), bool(command.get("cmd"))
    if sys.platform == "win32" and not shell:
        argv = _for_windows(argv, folder, environment, [value for value in values.values() if value])
    secrets = {name: value for name, value in given.items() if specs[name].get("secret") and value}
    shown = {**given, **dict.fromkeys(secrets, "[MASKED]")}
    return Invocation(
        [command.get("cmd")] if shell else argv, shell, folder, environment, shown, list(secrets.values())
    )


def _value(name: str, spec: Json, given: str | None, root: str, folder: str) -> str | None:
    """None for an optional input that was not given, whose argument is then left out."""

    def wrong(expected: str) -> BadInput:
        return BadInput(
            "bad-input",
            "the input `{name}` must be {expected}",
            "pass --input {name}=VALUE",
            name=name,
            expected=expected,
        )

    if given is None:
        if spec.get("required") and "value" not in spec:
            raise wrong("given")
        return spec.get("value")
    match spec.get("type", "string"):
        case _ if "\0" in given:
            raise wrong("text")
        case "enum" if given not in spec.get("allowed_values", ()):
            raise wrong("one of: " + ", ".join(spec.get("allowed_values", ())))
        case "boolean" if given.lower() not in _BOOLEANS:
            raise wrong("true or false")
        case "boolean":
            return _BOOLEANS[given.lower()]
        case "integer":
            is_number = given.isascii() and given.removeprefix("-").isdecimal() and len(given) < 100
            if not is_number or not spec.get("min", int(given)) <= int(given) <= spec.get("max", int(given)):
                raise wrong(f"a whole number from {spec.get('min', '−∞')} to {spec.get('max', '∞')}")
        case "literal" if given != spec.get("value", given):
            raise wrong(f"`{spec['value']}`")
        case "path":
            path = os.path.realpath(os.path.join(root, stored_path(root, given)))
            roots, ends = spec.get("allowed_roots") or ["."], tuple(spec.get("allowed_extensions") or [""])
            tops = [os.path.realpath(os.path.join(root, top)) for top in roots]
            inside = all(any(within(top, path + "/x") for top in group) for group in (tops, [os.path.realpath(root)]))
            if not inside or not path.endswith(ends):
                raise wrong(f"a path under {' or '.join(roots)}" + f" that ends in {' or '.join(ends)}" * any(ends))
            relative = os.path.relpath(path, os.path.realpath(folder))
            return os.path.join(".", relative) if relative.startswith("-") else relative
        case "string" | "literal" if given.startswith("-") and "value" not in spec:
            raise wrong("something that cannot pass for an option")
        case "enum" | "string" | "literal":
            pass
        case other:
            raise BadInput(
                "bad-settings",
                "there is no input type `{other}`",
                "use path, enum, boolean, integer or string",
                other=other,
            )
    return given


def _environment(command: Declared, root: str, folder: str) -> dict[str, str]:
    """Whatever the policy, the project's virtualenv comes first on the PATH."""
    policy = command.get("env_policy")
    wanted = _MINIMAL | {name.upper() for name in command.get("env_allowlist") if policy == "allowlist"}
    environment = {
        name: value
        for name, value in os.environ.items()
        if policy == "inherit" or name.upper() in wanted or name.startswith("LC_")
    }
    places = (os.path.join(place, name) for place in (folder, root) for name in (".venv", "venv"))
    if venv := next((place for place in places if os.path.isfile(os.path.join(place, "pyvenv.cfg"))), None):
        programs = os.path.join(venv, "Scripts" if sys.platform == "win32" else "bin")
        environment |= {"VIRTUAL_ENV": venv, "PATH": programs + os.pathsep + environment.get("PATH", os.defpath)}
    # Python trusts bytecode whose source has the same size and second, which a quick edit can have.
    return {"PYTHONIOENCODING": "utf-8", "PYTHONDONTWRITEBYTECODE": "1", **environment}


def _for_windows(argv: list[str], folder: str, environment: dict[str, str], values: list[str]) -> list[str]:
    """Windows searches our PATH and folder, not the child's, and hands a batch file's arguments to cmd.exe."""
    from shutil import which

    program = which(
        os.path.join(folder, argv[0]) if os.path.dirname(argv[0]) else argv[0], path=environment.get("PATH")
    )
    if program and program.lower().endswith((".bat", ".cmd")) and set("".join(values)) & set('&|<>^%!"()\n\r'):
        raise BadInput(
            "bad-input",
            "{program} would let cmd.exe interpret that input",
            "leave out & | < > ^ % ! ( ) and quotes",
            program=program,
        )
    return [program or argv[0], *argv[1:]]
