"""What sed, awk, grep and their like are given: a script or pattern, and files."""

from collections.abc import Iterable

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.transcripts.steps import How

_SUBSTITUTION = lazy(r"s([/|#,@])([^\n]{0,2000}?)\1([^\n]{0,2000}?)\1")
_ESCAPED = lazy(r"\\(?=\W)")
_NOT_PLAIN = lazy(r"^$|\\\w|[&$]")  # as new words

# The letters of the options that take a value.
TAKE_A_SCRIPT = {
    "sed": "ef",
    "perl": "eE",
    "awk": "efFv",
    "grep": "efABCdm",
    "egrep": "efABCdm",
    "rg": "efABCdEgjmMrtT",
}
_LONG_FORMS = {
    **dict.fromkeys(("--regexp", "--expression"), "e"),
    "--file": "f",
    **dict.fromkeys(("--after-context", "--before-context", "--context", "--max-count"), "m"),
    **dict.fromkeys(("--glob", "--include", "--exclude", "--exclude-dir", "--type"), "g"),
}


def scripts_and_files(program: str, arguments: Iterable[str]) -> tuple[list[str], list[str]]:
    """The first operand is the script, unless an option gives that."""
    scripts: list[str] = []
    files: list[str] = []
    words = (word for word in arguments if word or program != "sed")  # as in a Mac's -i ''
    for word in words:
        if word == "--":
            files += words
        elif not word.startswith("-"):
            files.append(word)
        elif option := _with_a_value(word, TAKE_A_SCRIPT[program]):
            letter, value = option[0], option[1] or next(words, "")
            if letter in ("eE" if program == "perl" else "ef"):
                scripts.append(value)
    return (scripts, files) if scripts else (files[:1], files[1:])


def substitutions(scripts: list[str]) -> tuple[How, tuple[tuple[str, str], ...]]:
    """Whether they do nothing else, and the old and new words of each."""
    script = ";".join(scripts)
    found = _SUBSTITUTION.findall(script)
    does_more = _SUBSTITUTION.sub("", script).strip("g; \n")
    is_plain = found and not (does_more or any(_NOT_PLAIN.search(new) for *_, new in found))
    hunks = tuple((_ESCAPED.sub("", old), _ESCAPED.sub("", new)) for _, old, new in found)
    return How.REPLACE if is_plain else How.OPAQUE, hunks


def _with_a_value(option: str, letters: str) -> tuple[str, str] | None:
    """Its letter, and the value if that is in the same word."""
    if option.startswith("--"):
        name, _, value = option.partition("=")
        return (_LONG_FORMS[name], value) if name in _LONG_FORMS else None
    for at, letter in enumerate(option):
        if letter in letters:
            return letter, option[at + 1 :]
        if letter == ".":  # as in -i.before
            break
    return None
