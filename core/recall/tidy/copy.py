"""The copy that the agent works in, and what it made of it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import is_inside, is_plain, read_file
from notedesk.core.notes.index.opening import folder_of
from notedesk.core.notes.note_index import Trait
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.store.homebound import homebound
from notedesk.core.store.tidy_draft import DraftedText
from notedesk.core.text.guard.secrets import find_secrets
from notedesk.core.text.markdown.links import is_markdown
from notedesk.core.text.merge.style import normalise, restyle

_NOT_COPIED = Trait.UNREADABLE | Trait.LINKED_IN | Trait.NOT_UTF8


def pages_to_copy(view: AgentView) -> dict[str, bytes]:
    """Less the values file, what stays on this machine, and what is kept from agents."""
    host, tree = view.host, view.tree
    cards = [card for card in tree.index.cards() if card.path not in tree.companions]
    at_home, pages = homebound(host, [card.path for card in cards]), {}
    for card in cards:
        file = tree.file(card.path)
        is_private = card.path in at_home or host.is_values_file(file)
        if not (is_private or card.has(_NOT_COPIED) or view.withheld(card)):
            with suppress(NotedeskError, UnicodeError):
                if (content := read_file(file)) is not None and not find_secrets(content.decode()):
                    pages[card.path] = content
    if tree.main_index and tree.main_index not in pages:
        raise NotedeskError(
            f"{tree.main_index} cannot be given to an agent, and a clean-up needs the index.",
            "It may hold a secret or a conflict: see `notedesk check`.",
        )
    if not pages:
        raise NotedeskError("There are no notes here that an agent may tidy.", "Nothing was run.")
    return pages


class Copy:
    def __init__(self, view: AgentView, folder: Path, pages: dict[str, bytes]) -> None:
        self.folder, self._view, self._pages = folder, view, pages
        for path, content in pages.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        self._marks = dict(self._files())

    def touched(self) -> int:
        """How many files have changed so far. It reads none."""
        return len({path for path, _ in self._marks.items() ^ set(self._files())})

    def proposals(self) -> tuple[dict[str, DraftedText], list[str]]:
        """Then the files that it wrote and that cannot be taken."""
        found, refused = {}, []
        for path in sorted({*self._pages, *dict(self._files())}):
            base, file = self._pages.get(path), self.folder / path
            if not is_inside(file, self.folder) or not (path in self._pages or self._is_free(path)):
                refused.append(path)
            elif (text := _as_a_note(path, read_file(file), base)) != base:
                found[path] = DraftedText(base, text)
        return found, refused

    def _is_free(self, path: str) -> bool:
        """Whether a new note may have that path. One that was not copied must not be replaced."""
        host = self._view.host
        file = host.tree / path
        is_a_page = is_plain(path) and folder_of(host, {}).would_list(path)
        is_taken = self._view.tree.has(path) or host.is_values_file(file)
        return is_a_page and is_inside(file, host.tree) and not is_taken

    def _files(self) -> Iterator[tuple[str, tuple[int, int]]]:
        for top, _, names in os.walk(self.folder):
            for file in (Path(top, name) for name in filter(is_markdown, names)):
                with suppress(OSError):
                    status = file.lstat()
                    yield str(file.relative_to(self.folder)), (status.st_size, status.st_mtime_ns)


def _as_a_note(path: str, content: bytes | None, base: bytes | None) -> bytes | None:
    """An agent that has no shell deletes a note by emptying it. A note keeps its line endings."""
    if content is None or content == base:
        return content
    try:
        content.decode()
    except UnicodeError:
        raise NotedeskError(
            f"The agent's {path} is not UTF-8 text.", "No draft was kept."
        ) from None
    text = normalise(content)
    return restyle(text, base or b"") if text.strip() else None
