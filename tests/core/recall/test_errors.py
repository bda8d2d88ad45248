"""Which line of an output is the error, and which later failures it fits."""

import json
import shutil
import subprocess
import sys

import pytest

from notedesk.core.recall.telling_line import telling_line
from support import run, write

FIX = "Install what it needs."
NO_HEADER = "a.c:1:10: fatal error: libpq-fex.h: No such file or directory"
MAKE_FAILED = "make: *** [Makefile:2: all] Error 1"
NO_FILE = "FileNotFoundError: [Errno 2] No such file or directory: '%s'"
NO_MODULE = "ModuleNotFoundError: No module named 'yamlx'"
PYTEST = (sys.executable, "-m", "pytest", "-q", "test_it.py")


def output_of(folder, files, *command):
    write(folder, files)
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=folder, text=True, check=False, **merged).stdout


def save(error):
    return run("note", "add", "--kind", "gotcha", "--error", error, FIX).out


def told(error):
    event = {"hook_event_name": "PostToolUseFailure", "tool_input": {"command": "make"}}
    return run("hook", stdin=json.dumps(event | {"error": error})).out


@pytest.mark.parametrize(
    ("source", "command", "line"),
    [
        ("import yamlx", PYTEST, NO_MODULE),
        ("def test_error():\n    n = 2\n    assert n == 3", PYTEST, "assert n == 3"),
        ("def test_it(db): pass", PYTEST, "fixture 'db' not found"),
        ("import yamlx", (sys.executable, "-m", "unittest", "test_it"), NO_MODULE),
        ("{}['id']", (sys.executable, "test_it.py"), "KeyError: 'id'"),
        (
            "try: open('a/b.yml')\nexcept OSError as e: raise RuntimeError('no start') from e",
            (sys.executable, "test_it.py"),
            NO_FILE % "a/b.yml",
        ),
    ],
)
def test_pythons_cause_is_kept(tmp_path, source, command, line):
    assert telling_line(output_of(tmp_path, {"test_it.py": source}, *command)) == line


@pytest.mark.skipif(not (shutil.which("make") and shutil.which("cc")), reason="needs make and cc")
@pytest.mark.parametrize(
    ("source", "recipe", "named"),
    [
        ("#include <libpq-fex.h>\n", "cc -Werror -c a.c", "libpq-fex.h"),
        ("int main() { return 0; }\n", "cc a.c -lpqx", "pqx"),
        ("", "@echo the schema is stale; false", "the schema is stale"),
    ],
)
def test_the_cause_is_kept_and_not_makes_summary(tmp_path, source, recipe, named):
    files = {"a.c": source, "Makefile": f"all:\n\t{recipe}\n"}
    line = telling_line(output_of(tmp_path, files, "make"))
    assert named in line and line != recipe


def test_gits_cause_is_kept_and_not_its_advice(tmp_path):
    output_of(tmp_path, {}, "git", "init")
    output = output_of(tmp_path, {".git/index.lock": "", "a": ""}, "git", "add", "a")
    assert telling_line(output).endswith("index.lock': File exists.")


@pytest.mark.parametrize(
    "output",
    [
        "*error[E0432]: unresolved import `x`\n --> a.rs:1:5\nerror: could not compile `a` due to 1 previous error",
        "Exception in thread \"main\" RuntimeException: no start\n\tat B.main(B.java:1)\nCaused by: *IOException: pool is closed",
        "> node n.js\n  throw err;\n*Error: Cannot find module 'pad'\n    at Module._load (n.js:1:1)\nnpm error code 1",
        "*git@example.com: Permission denied (publickey).\nfatal: Could not read from remote repository.",
        "error: subprocess-exited-with-error\n  exit code: 1\n  *Error: pg_config executable not found.",
        "*gzip: stdin: not in gzip format\ntar: Child returned status 1\ntar: Error is not recoverable: exiting now",
        "checking for gawk... not found\nchecking for cc... yes\n*configure: error: libxml2 is too old",
        "a.c:2: warning: cannot inline\n*a.c:3: error: `n` undeclared\na.c:4: error: expected `;`\n2 errors",
        "src/a.js\n  *3:5 error 'n' is unused\nExit code 1",
        "*1 failed in 0.03s",
    ],
)  # fmt: skip
def test_the_starred_line_is_kept(output):
    assert telling_line(output.replace("*", "")) == output.partition("*")[2].partition("\n")[0]


def test_a_save_says_which_line_it_kept_and_other_failures_get_nothing(tree):
    assert f"keeps the line `{NO_HEADER}`" in save(f"cc -c a.c\n{NO_HEADER}\n{MAKE_FAILED}")
    assert FIX in told(f"{NO_HEADER.replace('a.c:1', 'src/db.c:7')}\n{MAKE_FAILED}")
    assert told(f"{NO_HEADER.replace('libpq-fex', 'zlib')}\n{MAKE_FAILED}") == ""
    assert told(f"a.c:3:1: error: expected ';'\n{MAKE_FAILED}") == ""


def test_a_missing_file_is_known_by_its_name_in_any_folder(tree):
    assert "keeps the line" not in save(NO_FILE % "config/settings.yml")
    assert FIX in told(NO_FILE % "/srv/app/settings.yml")
    assert told(NO_FILE % "data.csv") == ""


def test_a_note_with_only_a_summary_still_matches_but_claims_less(tree):
    assert "fits many failures" in save(MAKE_FAILED)
    assert "A saved note covers this error" in told(MAKE_FAILED)
    answer = told(f"{NO_HEADER}\n{MAKE_FAILED}")
    assert FIX in answer and "Its cause may differ" in answer
    assert NO_HEADER in run("hook", stdin='{"hook_event_name": "Stop"}').out


def test_a_line_that_was_cut_within_its_path_still_matches(tree):
    error = NO_FILE % ("/folder" * 60 + "/settings.yml")
    save(error)
    assert FIX in told(error)
