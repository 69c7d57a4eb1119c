"""Install workflow into a clean virtualenv outside the checkout, and use it there.

python scripts/check_install.py         from a wheel built from the checkout
python scripts/check_install.py --git   from the checkout's last commit, by its git URL
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CALLS = (
    "init --lang zh-TW",
    "log Installed --slide Works --model m",
    "brief",
    "setup claude",
    "deck",
    "report",
    "check",
    "help hosts",
    "help quickstart",
)
MADE = (
    "*/_ppt_workspace/*.pptx",
    "*/_ppt_workspace/report.html",
    ".claude/skills/workflow/workflows/build.md",
    ".claude/skills/ppt-master/SKILL.md",
    ".claude/agents/reviewer.md",
)


def main(scratch: Path, from_git: bool) -> int:
    venv.create(scratch / "venv", with_pip=True)
    programs, project = scratch / "venv" / ("Scripts" if os.name == "nt" else "bin"), scratch / "project"
    project.mkdir()
    environment = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}

    def run(program: str, *arguments: str | Path) -> None:
        subprocess.run(
            [programs / program, *arguments], cwd=project, env=environment, check=True, stdout=subprocess.DEVNULL
        )

    if not from_git:
        run("pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, ROOT)
    run("pip", "install", "--quiet", f"git+{ROOT.as_uri()}" if from_git else next(scratch.glob("*.whl")))
    for call in CALLS:
        run("workflow", *call.split())
    missing = [pattern for pattern in MADE if not any(project.glob(pattern))]
    print(f"Missing: {', '.join(missing)}" if missing else f"The install works on Python {sys.version.split()[0]}.")
    return 1 if missing else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        status = main(Path(folder), "--git" in sys.argv)
    sys.exit(status)
