import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections import defaultdict
from pathlib import Path

from support import NOTEDESK

ROOT = Path(__file__).parent.parent
FOLDERS = ("core", "tui", "cli", "styles")


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    files = (file for folder in FOLDERS for file in (ROOT / folder).rglob("*.py"))
    assert set(listed) == {".".join(("notedesk", *f.relative_to(ROOT).parent.parts)) for f in files}


def test_no_two_public_classes_of_core_share_a_name():
    homes = defaultdict(list)
    for file in (ROOT / "core").rglob("*.py"):
        for name in re.findall(r"(?m)^class ([A-Z]\w*)", file.read_text(encoding="utf-8")):
            homes[name].append(str(file.relative_to(ROOT)))
    assert "Plan" in homes
    assert {name: files for name, files in homes.items() if files[1:]} == {}


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    source, unpacked = tmp_path / "source", tmp_path / "unpacked"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(unpacked)
    script = (
        "import notedesk.tui.app as app, notedesk.styles as styles, notedesk.cli.main as cli;"
        "print(app.__file__, styles.__file__); cli.main()"
    )
    command = [sys.executable, "-c", script, "demo", "--no-ui", "--dir", tmp_path / "demo"]
    environment = os.environ | {"PYTHONPATH": str(unpacked)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.count(str(unpacked)) == 2
    assert (tmp_path / "demo/codex-notes/INDEX.md").exists()


def test_shell_completion():
    words = {
        "COMP_WORDS": "notedesk note re",
        "COMP_CWORD": "2",
        "_NOTEDESK_COMPLETE": "bash_complete",
    }
    done = subprocess.run(NOTEDESK, env=os.environ | words, capture_output=True, text=True)
    assert done.stdout.split() == ["plain,reject", "plain,restore", "plain,retire"]
