"""How far the token estimate is from two real tokenizers. Needs Node, and installs `js-tiktoken` from npm."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from generate import generate
from timing import REPOSITORY, print_table
from workflow_journal.brief.tokens import estimate

COUNT = """
const texts = JSON.parse(require("fs").readFileSync(0));
const encodings = ["cl100k_base", "o200k_base"].map(require("js-tiktoken").getEncoding);
console.log(JSON.stringify(texts.map(text => encodings.map(encoding => encoding.encode(text).length))));
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        generate(Path(scratch, "p"), 50)
        files = [*Path(scratch, "p").glob("*/*.md"), *REPOSITORY.glob("references/[jm]*.md"), *map(Path, sys.argv[1:])]
        texts = {path.name: path.read_text(encoding="utf-8") for path in files}
        chinese = json.loads((REPOSITORY / "templates/languages/zh-TW/phrases.json").read_bytes())
        texts["Chinese messages"] = "\n".join(chinese.values())
        subprocess.run([shutil.which("npm") or "npm", "install", "--silent", "js-tiktoken"], cwd=scratch, check=True)
        counts = subprocess.check_output(
            ["node", "-e", COUNT], cwd=scratch, input=json.dumps([*texts.values()]).encode()
        )
    rows = [
        [name, estimate(text), *(f"{estimate(text) / count - 1:+.0%}" for count in real)]
        for (name, text), real in zip(texts.items(), json.loads(counts), strict=True)
    ]
    print_table(["Text", "Estimate", "Against cl100k", "Against o200k"], rows)
