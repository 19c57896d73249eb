"""The README and the manual work as written.

Each page's `sh` blocks run in order in one folder that holds a copy of examples/, and so do its `python` blocks.
A command must exit with 0, unless it ends in a comment such as `# exit 1`.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, needs_posix

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NOT_RUN_HERE = {"uv run --group dev pytest"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    chosen = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


@pytest.fixture
def run_there(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return lambda *command: subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)


@needs_posix
@pages_with("sh")
def test_commands(page, run_there):
    commands = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    for command in commands:
        if command.strip() and command not in NOT_RUN_HERE:
            for solver in re.findall(r"(?:^|\$\()(cadical|z3) ", command):
                if not shutil.which(solver):
                    pytest.skip(f"the standalone {solver} is not installed")
            expected = re.search(r"# exit (\d+)$", command)
            done = run_there("bash", "-c", command.removeprefix("uv run "))
            assert done.returncode == (int(expected[1]) if expected else 0), f"{command}\n{done.stderr}"


@pages_with("python")
def test_python(page, run_there):
    done = run_there(sys.executable, "-c", "\n".join(blocks(page, "python")))
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text(encoding="utf-8")] == []
