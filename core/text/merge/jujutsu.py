"""Jujutsu's conflicts, which list each side and base whole, or as a diff from one to the other."""

from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.text.merge.markers import ended

NO_NEWLINE = " (no terminating newline)"
# Where the file has no final newline, what is appended to it lands on this marker's line.
CLOSING = lazy(r"(?<!>)>{7,}+ [Cc]onflict \d+ of \d+ ends")

_NEWLINE_REMARK = lazy(r" \((?:no|adds|removes) terminating newline\)\Z")
_NUMBERED = lazy(r"\A(?:Contents of|Changes from base(?: #\d+)? to) ")  # as older versions label


class Term(NamedTuple):
    label: str
    lines: list[str]

    @property
    def text(self) -> str:
        return "".join(self.lines)


class Terms(NamedTuple):
    """Each base is that of the side after it, against those before."""

    sides: list[Term]
    bases: list[Term]


def read_terms(lines: list[str], size: int) -> Terms | None:
    """From the lines between the outer markers. None if they are in no style of Jujutsu's."""
    sections = _sections(lines, size)
    sides: list[Term] = []
    bases: list[Term] = []
    for sign, (label, body) in sections:
        if sign == "%":
            if any(line[0] not in " +-\n" for line in body):
                return None
            bases.append(_diffed(label, body, "-"))
            sides.append(_diffed(label, body, "+"))
        else:
            (sides if sign == "+" else bases).append(Term(label, body))
    if not bases or len(sides) != len(bases) + 1:
        return None
    padded = any(t.label.endswith(NO_NEWLINE) and not _is_numbered(t) for t in (*sides, *bases))
    return Terms(*([_trimmed(term, padded) for term in terms] for terms in (sides, bases)))


def written(sides: list[Term], bases: list[Term], size: int) -> str:
    """What stands between the outer markers, with each term whole."""
    order = [("+", sides[0])]
    for base, side in zip(bases, sides[1:], strict=True):
        order += [("-", base), ("+", side)]
    return "".join(f"{sign * size} {term.label}\n{ended(term.text)}" for sign, term in order)


def _sections(lines: list[str], size: int) -> list[tuple[str, Term]]:
    sections: list[tuple[str, Term]] = []
    for line in lines:
        marker, _, label = line.rstrip("\n").partition(" ")
        if marker in ("+" * size, "-" * size, "%" * size):
            sections.append((marker[0], Term(label, [])))
        elif not sections:
            return []
        elif marker == "\\" * size and sections[-1][0] == "%" and not sections[-1][1].lines:
            sections[-1] = "%", Term(f"{sections[-1][1].label}\n{label.strip()}", [])
        else:
            sections[-1][1].lines.append(line)
    return sections


def _diffed(label: str, diff: list[str], sign: str) -> Term:
    """One end of a diff. An editor may have stripped the space from an empty line."""
    lines = [line[1:] or line for line in diff if line[0] in (sign, " ", "\n")]
    start, _, end = label.partition("\n")
    if end:
        label = start.removeprefix("diff from: ") if sign == "-" else end.removeprefix("to: ")
    elif label.endswith(f"({'adds' if sign == '-' else 'removes'} terminating newline)"):
        label = _NEWLINE_REMARK.sub(NO_NEWLINE, label)
    return Term(label, lines)


def _is_numbered(term: Term) -> bool:
    return _NUMBERED.match(term.label) is not None


def _trimmed(term: Term, padded: bool) -> Term:
    """Where one term lacks its last newline, newer versions add one to them all."""
    has_extra = padded or term.label.endswith(NO_NEWLINE)
    label = _NUMBERED.sub("", _NEWLINE_REMARK.sub("", term.label))
    return Term(label, [term.text.removesuffix("\n")] if has_extra else term.lines)
