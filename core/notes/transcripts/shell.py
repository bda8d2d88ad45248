"""Which files a plain shell command read and wrote. Nothing is run, and a script is not followed."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.transcripts.operands import TAKE_A_SCRIPT, scripts_and_files, substitutions
from notedesk.core.notes.transcripts.our_replies import with_our_reply
from notedesk.core.notes.transcripts.steps import (
    SERVER,
    How,
    RecordedEdit,
    SessionStep,
    StepOutcome,
)

_QUOTED = r"""'[^']*+'|"(?:[^"\\]++|\\.)*+"|\\."""
_TOKEN = lazy(
    r"(?s)[ \t\r]*+(?:\\\n|#[^\n]*+|(?P<redirect>[\d&]?(?:<<<|<<-?|>>|>\||>&|[<>]))"
    r"|(?P<operator>&&|\|\||[;&|\n()])"
    rf"""|(?P<word>(?:[^\s;&|()<>'"\\$]++|\$\([^()]{{0,999}}+\)|\$|{_QUOTED})++))"""
)
_VARIABLE = r"\$\{?(\w++)\}?"
_PART = lazy(rf"(?s){_VARIABLE}|{_QUOTED}")
_IN_DOUBLE_QUOTES = lazy(rf'{_VARIABLE}|\\[$`"\\]')
_BRACES = lazy(rf"""((?:\$\{{|[^{{'"\\]|{_QUOTED})*+)\{{([^{{}},]*+,[^{{}}]*+)}}(.*+)""")
_ASSIGNMENT = lazy(r"(?s)([A-Za-z_]\w*+)=(.*+)")
_IN_PLACE = lazy(r"-[a-zA-Z]{0,4}i|--in-place")
_ONLY_LISTS = lazy(r"-[a-zA-Z]{0,6}[lLcq]|--files|--count")
_LEADING = {"do", "then", "else", "if", "{", "!", "command", "env", "export", "sudo", "time", "git"}
_PAGERS = {"cat", "bat", "nl", "less", "more"}
_READERS = {*_PAGERS, "head", "tail", "sed", "awk"}
_SEARCHERS = {"grep", "egrep", "rg"}
_MOST_COMMANDS = 500
_MOST_TURNS = 100  # of a loop
_MOST_EXPANDED = 2**23  # characters
_LONGEST_FORM = 200  # of printf, for each of many values


class _TooLongError(Exception):
    pass


@dataclass
class _Command:
    words: list[str] = field(default_factory=list)  # as they were typed
    redirects: list[tuple[str, str]] = field(default_factory=list)
    document: str = ""  # what follows <<
    opener: str = ""  # the operator before it
    closer: str = ""  # and after


def with_its_files(step: SessionStep, folder: str, home: str) -> SessionStep:
    """Of a command that failed, less the files that its output complains of."""
    shell = _Shell(folder, home, step.text)
    with suppress(_TooLongError, RecursionError):
        shell.follow(step.subject)
    complaint = step.text if step.outcome is StepOutcome.FAILED else ""

    def is_meant(file: str) -> bool:
        name = posixpath.basename(file)
        return not (complaint and any(f"{name}{end}" in complaint for end in (": ", "': ")))

    edits = tuple(edit for edit in shell.edits if is_meant(edit.file))
    step = replace(step, reads=tuple(filter(is_meant, shell.reads)), edits=edits)
    return with_our_reply(step, saved=step.subject) if shell.asks_us else step


def _commands(script: str) -> list[_Command]:
    found, at, redirect = [_Command()], 0, ""
    documents: list[tuple[_Command, str]] = []
    while token := _TOKEN.match(script, at):
        at, command = token.end(), found[-1]
        if (word := token["word"]) and redirect:
            command.redirects.append((redirect, word))
            documents += [(command, word.strip("'\"\\"))] * (redirect in ("<<", "<<-"))
            redirect = ""
        elif word:
            command.words += _alternatives(word)
        elif operator := token["operator"]:
            command.closer = operator
            found.append(_Command(opener=operator))
            while operator == "\n" and documents:
                at = _take_document(script, at, *documents.pop(0))
        else:
            redirect = token["redirect"] or redirect
    return found


def _alternatives(word: str) -> list[str]:
    """As in `notes/{a,b}.md`."""
    found = "{" in word and _BRACES.match(word)
    return (
        [found[1] + own + found[3] for own in found[2].split(",")[:_MOST_TURNS]]
        if found
        else [word]
    )


def _take_document(script: str, at: int, command: _Command, ending: str) -> int:
    end = re.compile(rf"(?m)^\t*+{re.escape(ending)}$").search(script, at)
    command.document = script[at : end.start() if end else None]
    return end.end() if end else len(script)


class _Shell:
    def __init__(self, folder: str, home: str, reply: str) -> None:
        self._reply = reply
        self._values = {"HOME": home, "PWD": folder}
        self._loop: tuple[str, list[str]] = "", []
        self._room = _MOST_EXPANDED
        self._output = ""  # of the last command, where that is plain
        self.reads: list[str] = []
        self.edits: list[RecordedEdit] = []
        self.asks_us = False

    def follow(self, script: str) -> None:
        outer_folders = []
        for command in _commands(self._spent(script))[:_MOST_COMMANDS]:
            if command.opener == "(":
                outer_folders.append(self._values["PWD"])
            self._follow(command)
            if command.closer == ")" and outer_folders:
                self._values["PWD"] = outer_folders.pop()

    def _follow(self, command: _Command) -> None:
        match command.words:
            case ["for", name, "in", *values]:
                self._loop = name, list(map(self._expanded, values[:_MOST_TURNS]))
            case ["done", *_]:
                self._loop = "", []
            case _:
                name, values = self._loop
                for self._values[name] in values or [""]:
                    self._follow_once(command)

    def _follow_once(self, command: _Command) -> None:
        words = list(map(self._expanded, command.words))
        while words and (words[0] in _LEADING or _ASSIGNMENT.match(words[0])):
            name, _, value = words.pop(0).partition("=")
            self._values[name] = self._at_home(value)
        program, arguments = posixpath.basename(words[0]) if words else "", words[1:]
        strings, inputs, written = "", [], []
        for sign, typed in command.redirects:
            word = self._expanded(typed)
            if sign == "<<<":
                strings += f"{word}\n"
            elif sign == "<":
                inputs.append(word)
            elif sign.lstrip("1&") in (">", ">>", ">|"):
                written.append((word, sign.endswith(">>")))
        given = command.document or strings or (self._output if command.opener == "|" else "")
        self._output = self._spent(_printed(program, arguments, given))
        for word, is_appended in written:
            self._write(word, self._output, is_appended)
        self._run(program, [*arguments, *inputs], not written, command.closer == "|")

    def _run(self, program: str, arguments: list[str], is_seen: bool, is_piped: bool) -> None:
        options = [word for word in arguments if word.startswith("-")]
        if program in TAKE_A_SCRIPT:
            scripts, names = scripts_and_files(program, arguments)
        else:
            names = [word for word in arguments if word and not word.startswith("-")]
        if program in ("cd", "pushd"):
            self._values["PWD"] = self._file(names[0] if names else self._values["HOME"])
        elif program in ("sh", "bash", "zsh") and names and any(o.endswith("c") for o in options):
            outer = dict(self._values), self._loop
            self._loop = "", []
            self.follow(names[0])
            self._values, self._loop = outer
        elif program == "tee":
            for name in names:
                self._write(name, self._output, is_appended=bool({"-a", "--append"} & set(options)))
        elif program in ("sed", "perl") and any(map(_IN_PLACE.match, options)):
            how, hunks = substitutions(scripts)
            how = How.OPAQUE if f"{program}: " in self._reply else how  # it complained
            self.edits += [RecordedEdit(self._file(name), how, hunks) for name in names]
        elif program in ("rm", "unlink") and "--cached" not in options:
            self.edits += [RecordedEdit(self._file(name), How.DELETE) for name in names]
        elif program in ("mv", "cp"):
            self.edits += self._transfers(names, is_moved=program == "mv")
        elif program == SERVER:
            self.asks_us |= not {"brief", "search", "add"}.isdisjoint(names)
        elif is_seen and not is_piped and _prints_all(program, arguments):
            self.reads += map(self._file, names)
        elif is_seen and (program in _READERS or _shows_matches(program, options)):
            # The first lines or the matches of many files are a listing of them.
            self.reads += [self._file(name) for name in names if "*" not in name]

    def _transfers(self, names: list[str], is_moved: bool) -> Iterator[RecordedEdit]:
        for source in map(self._file, names[:-1]):
            target = self._file(names[-1])
            if not posixpath.splitext(target)[1]:
                target = posixpath.join(target, posixpath.basename(source))
            if is_moved:
                yield RecordedEdit(target, How.PATCH, moved_from=source)
            else:
                yield RecordedEdit(target, How.OVERWRITE)

    def _write(self, name: str, text: str, is_appended: bool) -> None:
        how = How.APPEND if is_appended else How.OVERWRITE
        self.edits.append(RecordedEdit(self._file(name), how, (("", text),) if text else ()))

    def _file(self, name: str) -> str:
        return self._spent(posixpath.normpath(posixpath.join(self._values["PWD"], name)))

    def _expanded(self, word: str) -> str:
        return _PART.sub(self._value, self._at_home(self._spent(word)))

    def _spent(self, text: str) -> str:
        """Variables and loops can make a short script stand for gigabytes."""
        self._room -= len(text)
        if self._room < 0:
            raise _TooLongError
        return text

    def _at_home(self, word: str) -> str:
        return self._values["HOME"] + word[1:] if word == "~" or word[:2] == "~/" else word

    def _value(self, part: re.Match[str]) -> str:
        text = part[0]
        if part[1]:
            return self._spent(self._values.get(part[1], text))
        if text[0] == '"':
            return _IN_DOUBLE_QUOTES.sub(self._value, text[1:-1])
        return text[1:-1] if text[0] == "'" else text[1:]


def _printed(program: str, arguments: list[str], given: str) -> str:
    if program == "echo":
        words = [word for word in arguments if word not in ("-e", "-n")]
        text = " ".join(words) + "\n" * ("-n" not in arguments)
        return text.replace("\\n", "\n") if "-e" in arguments else text
    if program == "printf" and (words := [word for word in arguments if word != "--"]):
        form, values = words[0].replace("\\n", "\n"), words[1:]
        if form.count("%s") == 1 and len(form) <= _LONGEST_FORM:
            return "".join(form.replace("%s", value) for value in values)
        first, *rest = form.split("%s")
        return first + "".join(value + text for value, text in zip(values, rest, strict=False))
    return given if program == "tee" or (program == "cat" and not arguments) else ""


def _prints_all(program: str, arguments: list[str]) -> bool:
    return program in _PAGERS or (program == "tail" and not {"+1", "-n+1"}.isdisjoint(arguments))


def _shows_matches(program: str, options: list[str]) -> bool:
    return program in _SEARCHERS and not any(map(_ONLY_LISTS.match, options))
