"""The wheel holds the whole package, and works away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from support import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.skipif(not shutil.which("uv"), reason="the wheel is built with uv")
def test_the_wheel(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("planner", "encodings"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    expected = {
        f"{package}/{path.relative_to(source / folder)}"
        for folder, package in [("planner", "jugplan"), ("encodings", "jugplan/encodings")]
        for path in (source / folder).rglob("*.*")
    }
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("jugplan/")} == expected
        wheel.extractall(site)

    script = "import jugplan as j; print(j.__file__, j.solve(j.Puzzle([4, 9], j.Goal(target=6))).found_by)"
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.split() == [str(site / "jugplan" / "__init__.py"), "cpsat"], done.stderr


def test_ci_pins_every_dependency_by_name_and_version_alone():
    lines = (ROOT / ".ci" / "constraints.txt").read_text().splitlines()
    pins = [line for line in lines if not line.startswith("#")]
    assert [pin for pin in pins if not re.fullmatch(r"[\w.-]+==[\w.]+", pin)] == []
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project = settings["project"]
    needed = [*project["dependencies"], *project["optional-dependencies"]["lab"], *settings["dependency-groups"]["dev"]]
    names = {re.match(r"[\w.-]+", requirement)[0].lower() for requirement in needed}
    assert names - {pin.partition("==")[0] for pin in pins} == {"jugplan"}
