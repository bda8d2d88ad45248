"""What the Mind Maintainer's model left in review/ for a person."""

import re
from contextlib import suppress
from typing import NamedTuple

from notedesk.core.base.decoding import text_of
from notedesk.core.notes.settings.host import Host

PROPOSALS = "linear-backlog-candidates"
_READ_LIMIT = 256 * 1024


class ReviewFile(NamedTuple):
    name: str
    text: str

    def concerns(self, path: str) -> bool:
        """The files are free-form, so look for the path in the text, and flattened in the name."""
        flat_path, flat_name = (
            re.sub(r"[\W_]+", "-", text.lower()) for text in (path.removesuffix(".md"), self.name)
        )
        leaf = re.sub(r"[\W_]+", "-", path.rpartition("/")[2].lower())
        if f"-{flat_path}-" in f"-{flat_name}-" or (
            leaf != "readme-md" and f"-{leaf}-" in f"-{flat_name}-"
        ):
            return True
        word = path if "." in path else f"`{path}`"  # a skill's name may be an ordinary word
        before = r"(?:(?<![\w/.-])|(?<=notes/)|(?<=\b[ab]/))"
        return word in self.text and bool(
            re.search(rf"{before}{re.escape(word)}(?![\w-])", self.text)
        )


def review_files(host: Host) -> list[ReviewFile]:
    folder, found = host.runs / "review", []
    for file in sorted(folder.rglob("*")):
        if file.is_file() and not file.is_symlink() and PROPOSALS not in file.parts:
            with suppress(OSError), open(file, "rb") as opened:
                name = f"review/{file.relative_to(folder)}"
                found.append(ReviewFile(name, text_of(opened.read(_READ_LIMIT))))
    return found
