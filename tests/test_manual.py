import re
import runpy
from pathlib import Path

import click
import pytest

from notedesk.cli.commands import commands

ROOT = Path(__file__).parent.parent
DOCS = sorted(ROOT.glob("docs/*.md"))
each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS], ids=lambda page: page.name
)
FENCE = re.compile(r"(?ms)^```.*?^```")


def prose(page):
    return FENCE.sub("", page.read_text())


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page).lower())
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def test_the_generated_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text() == text, "run `make docs`"


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in DOCS} <= {file for file, _ in links(ROOT / "README.md")}


@each_page
def test_no_link_is_dead(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file.name


@each_page
def test_the_examples_use_real_commands_and_options(page):
    for example in re.findall(r"(?m)(?:^|`|\$ )notedesk ([a-z][^`#\n]*)", page.read_text()):
        command, words = commands, re.sub(r"""(["']).*?\1""", "", example).split()
        while words and isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, example
        known = {flag for option in command.params for flag in option.opts + option.secondary_opts}
        assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= known, example
