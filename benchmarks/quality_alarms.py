"""How often `quality` objects to the work of well-kept projects. With --list, prints each alarm.

It compares the source archives of consecutive releases. Nothing in them is unpacked to disk, built or run.
"""

import io
import sys
import tarfile
from collections import Counter
from difflib import unified_diff
from itertools import pairwise
from pathlib import Path

from pip._internal.commands import create_command

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))

from timing import print_table
from workflow_journal.features.checks.quality import FileChange, find_shortcuts, is_inspected

RELEASES = {
    "click": ["8.1.3", "8.1.4", "8.1.5", "8.1.6", "8.1.7", "8.1.8"],
    "attrs": ["23.1.0", "23.2.0", "24.1.0", "24.2.0", "24.3.0", "25.1.0"],
    "httpx": ["0.26.0", "0.27.0", "0.27.1", "0.27.2", "0.28.0", "0.28.1"],
}


def download(package, versions):
    """Through pip's own finder and session, because `pip download` would run each archive's build backend."""
    command = create_command("download")
    options, _ = command.parse_args([])
    with command._build_session(options) as session:
        found = command._build_package_finder(options, session).find_all_candidates(package)
        links = {str(one.version): one.link for one in found if one.link.filename.endswith(".tar.gz")}
        return [files_in(session.get(links[version].url_without_fragment).content) for version in versions]


def files_in(archive):
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        members = {member.name.partition("/")[2]: member for member in tar if member.isfile()}
        return {path: tar.extractfile(member).read() for path, member in members.items() if is_inspected(path)}


def changed_lines(change):
    old, new = ((content or b"").decode(errors="replace").splitlines() for content in change[1:])
    return sum(line[0] in "+-" for line in list(unified_diff(old, new, n=0))[2:])


def measure(package, versions):
    lines, files, alarms = 0, 0, []
    for version, (old, new) in zip(versions[1:], pairwise(download(package, versions)), strict=True):
        changes = [FileChange(path, old.get(path), new.get(path)) for path in sorted(old | new)]
        changes = [change for change in changes if change.before != change.after]
        python = [change for change in changes if change.path.endswith((".py", ".pyi"))]
        lines, files = lines + sum(map(changed_lines, python)), files + len(python)
        for alarm in find_shortcuts(changes):
            alarms.append(alarm)
            if "--list" in sys.argv:
                print(f"{package} {version} {alarm.file}:{alarm.line}: {alarm.message}")
    return lines, files, alarms


if __name__ == "__main__":
    results = {f"{name} {v[0]} to {v[-1]}": measure(name, v) for name, v in RELEASES.items()}
    lines, files, alarms = zip(*results.values(), strict=True)
    results["All"] = (sum(lines), sum(files), every := [alarm for some in alarms for alarm in some])
    print_table(
        ["Releases", "Python files changed", "Lines changed", "Alarms", "Per 1,000 lines"],
        [[name, f, f"{n:,}", len(a), f"{1000 * len(a) / n:.1f}"] for name, (n, f, a) in results.items()],
    )
    print_table(["Rule", "Alarms"], Counter(alarm.rule for alarm in every).most_common())
