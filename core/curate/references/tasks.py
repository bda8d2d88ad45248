"""Cited make targets, just recipes and package scripts that a commit removed or renamed."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.objects import cat_blobs
from notedesk.core.base.paths import read_file
from notedesk.core.base.regexes import lazy
from notedesk.core.curate.references.citations import Citation, CitationKind
from notedesk.core.curate.references.loss import Loss, Witness
from notedesk.core.curate.references.past import FileRevision, Past
from notedesk.core.curate.references.projects import CitingPage

_FILES = {
    CitationKind.MAKE: ("Makefile", "makefile", "GNUmakefile", "*.mk"),
    CitationKind.JUST: ("justfile", "Justfile", ".justfile", "*.just"),
    CitationKind.SCRIPT: ("package.json",),
}
_RECIPE = r"(?P<body>(?:\n[ \t].*){0,200})"
_MAKE_RULE = lazy(rf"(?m)^(?P<names>[\w%][\w%./ -]{{0,300}}+)::?+(?!=).*{_RECIPE}")
_JUST_RULE = lazy(rf"(?m)^(?:alias |@)?(?P<names>[\w-]{{1,100}}+)[^:\n]{{0,300}}+:.*{_RECIPE}")
_PHONY = lazy(r"(?m)^\.PHONY:(.*)")
# `pnpm audit` needs no script of that name.
_BUILT_IN = lazy(
    r"add|audit|ci|clean|create|dedupe|deploy|dlx|exec|init|install|link|outdated|pack|patch|prune|"
    r"publish|rebuild|remove|run|setup|update|upgrade|version|why|workspaces?"
)
_AT_ONCE = 200  # versions
_FEW_FILES = 200


class Tasks(Witness):
    subject = "Targets and scripts"

    def __init__(self, past: Past, kind: CitationKind) -> None:
        self._past = past
        self._kind = kind

    def suspect(self, page: CitingPage, citation: Citation) -> Loss | None:
        if self._is_defined(citation.name) or citation.name not in self._removed:
            return None
        commit, file, successor = self._removed[citation.name]
        moved_to = successor if successor in self._defined else None
        return Loss(page, citation, citation.name, commit, file, moved_to, is_exact=True)

    def confirmed(self, suspects: list[Loss]) -> Iterator[Loss]:
        return iter(suspects)

    def is_unaccounted_for(self, page: CitingPage, citation: Citation) -> bool:
        return bool(self._defined) and not self._is_defined(citation.name)

    def _is_defined(self, name: str) -> bool:
        """In any of the repository's files, since a note seldom says where to stand."""
        patterns = (known.replace("%", "*") for known in self._defined if "%" in known.strip())
        return (
            name in self._defined
            or any(pattern != "*" and fnmatchcase(name, pattern) for pattern in patterns)
            or (self._kind is CitationKind.SCRIPT and bool(_BUILT_IN.fullmatch(name)))
        )

    @cached_property
    def _defined(self) -> set[str]:
        names: set[str] = set()
        plain = {name for name in _FILES[self._kind] if "*" not in name}
        for path in plain.union(self._among(self._past.files)):
            with suppress(NotedeskError):
                text = text_of(read_file(self._past.top / path))
                names |= {*_tasks(self._kind, text), *_also_runnable(self._kind, text)}
        return names

    @cached_property
    def _removed(self) -> dict[str, list[str]]:
        return self._past.accumulated(f"tasks-{self._kind}", self._read)

    def _among(self, paths: Iterable[str]) -> list[str]:
        """The files that define tasks of this kind."""
        endings = tuple(n[1:] if "*" in n else f"/{n}" for n in _FILES[self._kind])
        return [path for path in paths if f"/{path}".endswith(endings)]

    def _versions(self, commits: str) -> list[FileRevision]:
        """Git follows a few whole paths many times quicker than a glob."""
        paths = self._among(self._past.touched(commits))
        globs = [f":(glob)**/{name}" for name in _FILES[self._kind]]
        pathspecs = [f":(literal){path}" for path in paths] if len(paths) <= _FEW_FILES else globs
        others = ":(exclude,glob)**/node_modules/**"
        return self._past.versions(commits, (*pathspecs, others)) if paths else []

    def _read(self, commits: str) -> dict[str, list[str]]:
        versions = self._versions(commits)
        removed: dict[str, list[str]] = {}
        for version, before, after in self._compared([v for v in versions if v.before.strip("0")]):
            for name in before.keys() - after.keys():
                same = [new for new in after.keys() - before.keys() if after[new] == before[name]]
                successor = same[0] if len(same) == 1 and before[name] else ""
                removed.setdefault(name, [version.commit, version.path, successor])
        return removed

    def _compared(
        self, versions: list[FileRevision]
    ) -> Iterator[tuple[FileRevision, dict[str, str], dict[str, str]]]:
        for start in range(0, len(versions), _AT_ONCE):
            batch = versions[start : start + _AT_ONCE]
            ids = {id_ for version in batch for id_ in (version.before, version.after)}
            blobs = cat_blobs(self._past.read("cat-file", "--batch", lines=ids))
            tasks = {i: _tasks(self._kind, text_of(b)) for i, b in blobs.items()}
            yield from ((v, tasks.get(v.before, {}), tasks.get(v.after, {})) for v in batch)


def _tasks(kind: CitationKind, text: str) -> dict[str, str]:
    """Each name, with what it runs."""
    if kind is CitationKind.SCRIPT:
        return {name: str(body) for name, body in _section(text, "scripts").items()}
    rules = (_MAKE_RULE if kind is CitationKind.MAKE else _JUST_RULE).finditer(text)
    return {name: rule["body"].strip() for rule in rules for name in rule["names"].split()}


def _also_runnable(kind: CitationKind, text: str) -> list[str]:
    """`yarn jest` runs a dependency, and a phony target's rule may be made by a macro."""
    if kind is CitationKind.SCRIPT:
        return [*_section(text, "dependencies"), *_section(text, "devDependencies")]
    return [name for names in _PHONY.findall(text) for name in names.split()]


def _section(package: str, key: str) -> dict[str, object]:
    with suppress(ValueError, AttributeError, RecursionError):
        if isinstance(section := json.loads(package.removeprefix("\ufeff")).get(key), dict):
            return section
    return {}
