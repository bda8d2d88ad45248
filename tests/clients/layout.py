"""A seeded home folder, in whose files each telling line has a marker word."""

import hashlib
import os
import random
import re
import subprocess
from enum import Enum
from pathlib import Path
from typing import NamedTuple

MARKER = re.compile(r"zq(\d+)qz")


class Role(Enum):
    """Written in a file's text or path, each stands for a new marker."""

    TEXT = "<text>"  # arrives if its line loads, at the start or later
    BODY = "<body>"  # the same, but no scripted call asks for it later
    NAME = "<name>"  # arrives if the file is listed
    DESCRIPTION = "<description>"  # arrives if it is listed with its description
    ASIDE = "<aside>"  # never arrives


_ROLE = re.compile("|".join(role.value for role in Role))


class Marker(NamedTuple):
    role: Role
    file: Path
    line: int


class Layout:
    def __init__(self, home, seed):
        self.home = self.start = home
        self.variables = {}  # of the environment
        self.calls = []  # (tool, arguments): what the model does to make the rest load
        self.markers = []
        self._random, self._digest = random.Random(seed), hashlib.sha256()
        home.mkdir(parents=True)

    @property
    def digest(self):
        """Of all that was written, so that a recording is never replayed on other files."""
        return self._digest.hexdigest()[:8]

    def chance(self, share):
        return self._random.random() < share

    def between(self, least, most):
        # Only `random()` is promised to give the same numbers in every Python.
        return least + int(self._random.random() * (most - least + 1))

    def pick(self, *choices):
        return choices[self.between(0, len(choices) - 1)]

    def some(self, share, choices):
        return [choice for choice in choices if self.chance(share)]

    def write(self, path, text, encoding="utf-8", newline="\n"):
        """Returns the file, whose path may have gained a marker."""
        found = []

        def marked(words, line):
            def new(match):
                found.append((Role(match[0]), line))
                return f"zq{len(self.markers) + len(found) - 1:05}qz"

            return _ROLE.sub(new, words)

        file = self.home / marked(str(path), 0)
        text = newline.join(marked(line, n) for n, line in enumerate(text.split("\n"), 1))
        self.markers += [Marker(role, file, line) for role, line in found]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode(encoding, "replace"))
        self._note(file, text, encoding)
        return file

    def save(self, path, text):
        """As people really save a file: now and then with CRLF, a mark, or no last newline."""
        text = text.removesuffix("\n") if self.chance(0.1) else text
        encoding = "utf-8-sig" if self.chance(0.06) else "utf-8"
        return self.write(path, text, encoding, "\r\n" if self.chance(0.1) else "\n")

    def lines(self, count, width, role=Role.TEXT):
        """A list that may be cut anywhere, so each line has a marker at both ends."""
        letter = self.pick("x", "x", "x", "é", "記", "🙂")
        fills = (letter * self.between(width // 2, width * 3 // 2) for _ in range(count))
        return "".join(f"{role.value} {fill} {role.value}\n" for fill in fills)

    def link(self, path, target):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.symlink_to(os.path.relpath(self.home / target, file.parent))
        self._note(file, os.readlink(file))
        return file

    def repository(self, path):
        (self.home / path).mkdir(parents=True, exist_ok=True)
        self._git(path, "init", "--template=")
        return self.home / path

    def worktree(self, repository, path):
        self._git(repository, "commit", "--allow-empty", "--message=Start")
        self._git(repository, "worktree", "add", "--detach", self.home / path)
        return self.home / path

    def _git(self, folder, *words):
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        subprocess.run(
            ["git", *who, *words],
            cwd=self.home / folder,
            env={"PATH": os.environ["PATH"], "HOME": str(self.home)},
            check=True,
            capture_output=True,
        )
        self._note(folder, words[0])

    def _note(self, file, *facts):
        """A folder that is named for a path differs with the home, so only the last step counts."""
        self._digest.update(repr((Path(file).name, facts)).replace(str(self.home), "~").encode())
