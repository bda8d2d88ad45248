"""Cited functions, types and constants whose definition a commit removed."""

from collections.abc import Iterator
from functools import cached_property

from notedesk.core.base.regexes import lazy
from notedesk.core.curate.references.citations import Citation
from notedesk.core.curate.references.loss import Loss, Witness
from notedesk.core.curate.references.past import Past
from notedesk.core.curate.references.projects import CitingPage

MAX_COMMITS = 1000  # that changed source; each costs a diff
_AT_ONCE = 50
_SUFFIXES = "py js jsx mjs ts tsx go rs rb php java kt swift cs dart ex sh ps1 psm1 vue svelte"
_NOT_OURS = ("node_modules", "vendor", "third_party", "dist", "build", ".next", ".venv", "venv")
_SOURCE = (
    *(f"*.{suffix}" for suffix in _SUFFIXES.split()),
    *(f":(exclude,glob)**/{folder}/**" for folder in _NOT_OURS),
)
_DIFF = ("--no-walk=unsorted", "--stdin", "--format=%x01%H", "-p", "-U0", "--diff-filter=DM")
_AS_STORED = ("--no-ext-diff", "--no-textconv", "--no-prefix")
_LANDMARK = lazy(
    r"\n(?:\x01(?P<commit>\w+)|diff --git .*+\n(?:[a-z].*+\n){1,4}--- (?P<file>[^\t\n]+)"
    r"|-(?:[ \t]{0,16}+(?:(?:export|default|pub|public|private|protected|internal|static|async|"
    r"abstract|final|sealed|data) ){0,4}"
    r"(?:def|class|function|func(?: \([^)\n]{1,80}\))?|fn|fun|interface|struct|enum|trait) "
    r"|(?:export |pub )?(?:const|type) )(?P<name>\w{6,80}+)(?! = (?:require|await import)))"
)


class Identifiers(Witness):
    subject = "Identifiers"

    def __init__(self, past: Past) -> None:
        self._past = past

    def suspect(self, page: CitingPage, citation: Citation) -> Loss | None:
        found = self._removed.get(citation.name)
        return Loss(page, citation, citation.name, found[0], found[1]) if found else None

    def confirmed(self, suspects: list[Loss]) -> Iterator[Loss]:
        names = {loss.lost for loss in suspects}
        used = self._past.remembered("in-use", names, self._in_use, until_head_moves=True)
        return (loss for loss in suspects if not used[loss.lost])

    def _in_use(self, names: list[str]) -> dict[str, bool]:
        """Anywhere but in prose, so a name that moved to a library or a schema still counts."""
        found = self._past.grep(names, self._past.head, [":!*.md", ":!*.mdx"], "-o", "-w")
        used = set(found.decode(errors="replace").split())
        return {name: name in used for name in names}

    @cached_property
    def _removed(self) -> dict[str, list[str]]:
        return self._past.accumulated("definitions", self._read)

    def _read(self, commits: str) -> dict[str, list[str]]:
        listing = (f"-{MAX_COMMITS}", "--no-merges", "--format=%H", commits, "--", *_SOURCE)
        ids = self._past.log(*listing).split()
        removed: dict[str, list[str]] = {}
        for start in range(0, len(ids), _AT_ONCE):
            batch = ids[start : start + _AT_ONCE]
            diff = self._past.log(*_DIFF, *_AS_STORED, "--", *_SOURCE, lines=batch)
            commit = file = ""
            for match in _LANDMARK.finditer(f"\n{diff}"):
                commit, file = match["commit"] or commit, match["file"] or file
                if match["name"]:
                    removed.setdefault(match["name"], [commit, file])
        return removed
