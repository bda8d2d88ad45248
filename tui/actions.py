"""The one table of actions. Keys, the footer, help, the palette and the docs all come from it."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError


class Scope(StrEnum):
    """Where a key works. A tab's value also names the action that shows it."""

    INBOX = "inbox"
    NOTES = "notes"
    LOADS = "loads"
    HISTORY = "history"
    RESOLVE = "resolve"
    CHANGES = "changes"  # of one note, to keep or revert
    FINISH = "finish"
    FIT = "fit"
    CLEAN_UP = "clean-up"


INBOX, NOTES, LOADS, HISTORY, RESOLVE, CHANGES, FINISH, FIT, CLEAN_UP = Scope
TABS = (INBOX, NOTES, LOADS, HISTORY)
EVERYWHERE = (*TABS, RESOLVE, CHANGES, FINISH, FIT, CLEAN_UP)

Footer = list[str | tuple[str, str]]  # actions, some with a label in place of their own


class Action(NamedTuple):
    name: str
    keys: tuple[str, ...]
    label: str  # for the footer
    about: str
    scopes: tuple[Scope, ...]


def _action(name: str, keys: str, label: str, about: str, *scopes: Scope) -> Action:
    return Action(name, tuple(keys.split()), label, about, scopes)


ACTIONS = (
    _action("open", "enter", "open", "Open the item, or show or hide the group", *TABS, CLEAN_UP),
    _action("keep_local", "L", "keep local", "Keep the local version", INBOX),
    _action("take_shared", "S", "take shared", "Take the other version", INBOX),
    _action("apply", "a", "apply", "Apply, accept, approve or confirm", INBOX, CLEAN_UP),
    _action(
        "apply_all",
        "A",
        "apply all",
        "Do all of this kind: accept the changes, or apply the clean merges or the sure fixes",
        INBOX,
    ),
    _action("defer", "d", "defer", "Defer a merge, or snooze a warning", INBOX),
    _action(
        "dismiss",
        "x",
        "dismiss",
        "Revert a change, reject a note, or dismiss a warning",
        INBOX,
        CLEAN_UP,
    ),
    _action("set_status", "=", "status", "Set the note's status", INBOX, NOTES),
    _action(
        "fold", "F", "combine", "Combine the old note into the new, and archive it", INBOX, NOTES
    ),
    _action(
        "propose",
        "o",
        "propose",
        "Draft a proposal from the note or its local change",
        INBOX,
        NOTES,
    ),
    _action("repoint", "@", "repoint", "Point it at a note or a project that you name", INBOX),
    _action("unlink", "D", "unlink", "Take out a broken link, or what the guard flags", INBOX),
    _action(
        "mark_all",
        "*",
        "mark all",
        "Mark every note that is listed; of a search, its matches",
        NOTES,
    ),
    _action("send_issue", "I", "to Linear", "Send the proposal as a Linear issue", INBOX),
    _action("send_branch", "B", "as branch", "Push the proposal as a branch", INBOX),
    _action("mark", "space", "mark", "Mark; a key then decides all that are marked", INBOX, NOTES),
    _action("comment", "#", "reason", "Give a reason or a recheck rule", INBOX),
    _action(
        "narrow", "O", "filter", "List only what differs, is local, or has a status or age", NOTES
    ),
    _action("look_back", "b", "look back", "Review what changed since a date or a commit", INBOX),
    _action(
        "why",
        '"',
        "why",
        "Show the prompt and the steps that led an agent to write it",
        INBOX,
        NOTES,
    ),
    _action("versions", "h", "versions", "Read the past versions, and restore one", NOTES),
    _action("compare", "V", "diff", "Show how it differs from the shared repository", NOTES),
    _action("source", "v", "source", "Switch between the rendered note and its source", NOTES),
    _action("follow", "f", "follow", "Follow a link or a backlink", NOTES),
    _action("go_back", "backspace", "back", "Go back to the note before", NOTES),
    _action("new", "N", "new", "Make a note, with its index entry", NOTES),
    _action("pin", "^", "pin", "Pin the note, so agents get it in full; or unpin it", NOTES),
    _action("retire", "x", "retire", "Retire the note, with a reason", NOTES),
    _action("restore", "X", "restore", "Restore a retired or archived note", NOTES),
    _action("move", "m", "move", "Rename or move the note, and update every link", NOTES),
    _action("extract", "T", "extract", "Make one section, or each, a note of its own", NOTES),
    _action("supersede", "R", "supersede", "Choose the note that replaces this one", NOTES),
    _action("archive", "Z", "archive", "Move the note to archive/", NOTES),
    _action("promote", "P", "promote", "Move it to instructions, a runbook or a tree", NOTES),
    _action("delete", "D", "delete", "Delete the note and its index entry", NOTES),
    _action("undo_this", "x", "undo this", "Undo the change under the cursor", HISTORY),
    _action("start_in", ".", "folder", "Choose the folder that the agent starts in", LOADS),
    _action("keep_change", "a", "keep", "Keep this change", CHANGES),
    _action("revert_change", "x", "revert", "Revert this change", CHANGES),
    _action("next_change", "n", "next", "Go to the next change", RESOLVE, CHANGES),
    _action("previous_change", "p", "prev", "Go to the previous change", RESOLVE, CHANGES),
    _action("use_local", "l", "local", "Use the local side's contested words, and go on", RESOLVE),
    _action(
        "use_shared", "s", "shared", "Use the other side's contested words, and go on", RESOLVE
    ),
    _action(
        "whole_local", "<", "all local", "Use the local side's whole text for this change", RESOLVE
    ),
    _action(
        "whole_shared",
        ">",
        "all shared",
        "Use the other side's whole text for this change",
        RESOLVE,
    ),
    _action(
        "rest_local", "L", "rest local", "Give every remaining conflict to the local side", RESOLVE
    ),
    _action(
        "rest_shared",
        "S",
        "rest shared",
        "Give every remaining conflict to the other side",
        RESOLVE,
    ),
    _action("accept_all", "A", "accept all", "Accept every suggestion", RESOLVE),
    _action("search", "/", "search", "Find text; again, its next place", RESOLVE),
    _action("next_warning", "!", "warning", "Go to the next line that the guard flags", RESOLVE),
    _action("use_both", "+", "both", "Use both; again swaps their order", RESOLVE),
    _action("accept", "a", "accept", "Accept the suggestion", RESOLVE),
    _action("reset", "x", "reset", "Forget the choice for this change", RESOLVE),
    _action(
        "edit_here", "e", "edit", "Edit this change, or this entry's words, here", RESOLVE, FIT
    ),
    _action("edit", "E", "editor", "Edit the whole text in $EDITOR", INBOX, NOTES, LOADS, RESOLVE),
    _action("show_base", "h", "base", "Show or hide the version that both began from", RESOLVE),
    _action("write", "w", "write", "Write the result", RESOLVE, CHANGES, FIT),
    _action("treat", "space", "change", "Keep it, shorten it or move it out, in turn", FIT),
    _action("move_down", "J", "lower", "Put it lower in the page", FIT),
    _action("move_up", "K", "higher", "Put it higher in the page", FIT),
    _action("put_back", "r X", "put it back", "Put it back, once the rest is accepted", CLEAN_UP),
    _action("let_go", "space", "it may go", "Let it go, and move on", CLEAN_UP),
    _action("one_by_one", "H", "part by part", "List its parts in the inbox, one by one", CLEAN_UP),
    _action("commit", "c", "commit", "Commit what Notedesk changed; never pushes", FINISH),
    _action("edit_message", "e", "message", "Change the commit's subject", FINISH),
    _action(
        "with_accepted", "i", "accepted", "Include the notes that you accepted, or not", FINISH
    ),
    _action("keep_decisions", "M", "keep decisions", "Keep decisions in the repository", FINISH),
    _action("down", "j down", "down", "Move down", *EVERYWHERE),
    _action("up", "k up", "up", "Move up", *EVERYWHERE),
    _action("top", "g home", "top", "Go to the top", *EVERYWHERE),
    _action("bottom", "G end", "bottom", "Go to the bottom", *EVERYWHERE),
    _action("page_down", "pagedown", "page down", "Move down a page", *EVERYWHERE),
    _action("page_up", "pageup", "page up", "Move up a page", *EVERYWHERE),
    _action("next_pane", "tab", "pane", "Move to the next pane, to scroll it", *EVERYWHERE),
    _action("zoom", "z", "zoom", "Give the detail the whole screen", *EVERYWHERE),
    _action("inbox", "1", "inbox", "Show the Inbox", *EVERYWHERE),
    _action("notes", "2", "notes", "Show Notes", *EVERYWHERE),
    _action("loads", "3", "loads", "Show what each agent loads", *EVERYWHERE),
    _action("history", "4", "history", "Show History", *EVERYWHERE),
    _action("checks", "!", "findings", "Go to the findings, with Tidiness shown", *TABS),
    _action("brief", "W", "brief", "Show what an agent will be given, and its size", *TABS),
    _action("finish", "C", "finish", "End the pass: see all that it changed, and commit", *TABS),
    _action("tidy", "Y", "tidy", "Have your agent clean up a copy; again, cancel it", *TABS),
    _action("trees", "t", "trees", "List the trees with what waits in each, and open one", *TABS),
    _action("filter", "/", "filter", "Filter the list; in Notes, search the full text", *TABS),
    _action("copy", "y", "copy", "Copy the path; in Resolve, the change", *EVERYWHERE),
    _action("refresh", "r", "refresh", "Look for changes again", *EVERYWHERE[:-1]),
    _action("undo", "u", "undo", "Undo the last change; in Resolve, the last choice", *EVERYWHERE),
    _action("redo", "U", "redo", "Redo", *EVERYWHERE),
    _action("palette", ":", "palette", "Find an action by name", *EVERYWHERE),
    _action("help", "?", "keys", "List the keys", *EVERYWHERE),
    _action("cancel", "escape", "cancel", "Go back, or clear the filter and marks", *EVERYWHERE),
    _action("quit", "q", "quit", "Go back, or quit", *EVERYWHERE),
)
# These are for two versions of a note, or for a proposal. Most trees never have either.
OFFERED_BY_ITEMS = frozenset({"keep_local", "take_shared", "send_issue", "send_branch"})
# What else a person may type into the palette.
SYNONYMS = {
    "open": "view, read, expand, collapse, fold, unfold",
    "keep_local": "ours, mine",
    "take_shared": "theirs, pull",
    "apply": "accept, approve, confirm, fix, mend, ok, yes",
    "apply_all": "accept all, approve all, fix all, everything",
    "defer": "snooze, later, postpone, skip, remind",
    "dismiss": "revert, reject, ignore, discard, silence, false alarm",
    "set_status": "state, done, finished, close",
    "fold": "merge, join, consolidate, dedupe, duplicate",
    "propose": "suggest, share, pull request",
    "repoint": "relink, redirect, fix link",
    "unlink": "remove, delete, strip",
    "mark": "select, tick, choose",
    "mark_all": "select all",
    "why": "transcript, session, prompt, conversation, origin, who",
    "comment": "explain, annotate",
    "narrow": "only, status, age, old",
    "look_back": "since, earlier, past, log",
    "versions": "history, earlier, past, blame, roll back, recover",
    "compare": "difference, changes",
    "source": "raw, markdown, plain",
    "follow": "links, jump, go to, references",
    "go_back": "previous, return",
    "new": "add, create, write",
    "pin": "star, favourite, favorite, important, always",
    "retire": "obsolete, outdated, deprecate, wrong, stale",
    "restore": "unarchive, recover, bring back, revive",
    "move": "rename, relocate, mv",
    "extract": "split, divide, break up",
    "supersede": "replace, newer, successor",
    "put_back": "restore, recover, keep",
    "archive": "put away, shelve, hide",
    "promote": "runbook, instructions, global",
    "delete": "remove, erase, forget, trash, rm",
    "undo_this": "revert, roll back",
    "start_in": "directory, cd, cwd",
    "use_local": "ours, mine",
    "use_shared": "theirs",
    "use_both": "union, keep both",
    "show_base": "original, ancestor, last reviewed",
    "edit": "change, modify, vim",
    "write": "save, apply, done",
    "commit": "save, git",
    "zoom": "full screen, maximise, maximize, bigger",
    "loads": "context, prompt, limit, size, fit",
    "history": "log, activity",
    "checks": "lint, problems, errors, warnings",
    "brief": "context, tokens, summary",
    "finish": "commit, save, done, git",
    "trees": "projects, switch, folders",
    "filter": "search, find, grep",
    "search": "find, grep",
    "copy": "yank, clipboard",
    "refresh": "reload, fetch, rescan, update",
    "undo": "revert, oops, take back",
    "help": "help, shortcuts, bindings",
    "quit": "exit, close, leave",
}
# After one of these, keys are letters of a text.
OPEN_A_FIELD = frozenset(
    {"filter", "search", "palette", "trees", "comment", "set_status", "follow", "narrow"}
    | {"edit_here", "edit_message", "look_back", "repoint", "start_in", "tidy"}
    | {"new", "retire", "move", "promote", "supersede", "fold", "extract"}
)


class Keymap:
    """A default key gives way to the person's own, so that a new action breaks no one's settings."""

    def __init__(self, rebound: Iterable[tuple[str, str]] = ()) -> None:
        self.actions = {action.name: action for action in ACTIONS}
        own = dict(rebound)
        for name, keys in own.items():
            if name not in self.actions or not keys.split():
                raise NotedeskError(
                    f"[keys] has `{name}`, which is no action or has no key.",
                    f"The actions are: {', '.join(self.actions)}.",
                )
            self.actions[name] = self.actions[name]._replace(keys=tuple(keys.split()))
        self._bound: dict[tuple[Scope, str], Action] = {}
        for action in sorted(self.actions.values(), key=lambda action: action.name not in own):
            for place in ((scope, key) for scope in action.scopes for key in action.keys):
                other = self._bound.setdefault(place, action)
                if other is not action and (action.name in own or other.name not in own):
                    raise NotedeskError(
                        f"[keys] gives `{place[1]}` to both {other.name} and {action.name}.",
                        "Rebind one of them.",
                    )

    def lookup(self, scope: Scope, key: str) -> Action | None:
        return self._bound.get((scope, key))

    def key(self, name: str) -> str:
        """The palette's, for an action whose own keys were all taken."""
        return (self.keys(name) or self.actions["palette"].keys)[0]

    def keys(self, name: str) -> list[str]:
        action = self.actions[name]
        return [k for k in action.keys if all(self._bound[s, k] is action for s in action.scopes)]

    def available(self, scope: Scope) -> list[Action]:
        return [action for action in self.actions.values() if scope in action.scopes]
