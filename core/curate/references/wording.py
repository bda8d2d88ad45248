"""Whether the words around a name take it to be there."""

from enum import IntEnum

from notedesk.core.base.regexes import lazy

_REACH = 300  # characters on each side
_OPENING = 40  # of a line
# These are for text in lower case, which is several times faster than ignoring case.
_END = lazy(r"[.!?;]\s|\n\s*(?:\n|[-*+|#>]|\d+[.)])")
_CODE = lazy(r"`[^`\n]{0,300}`")
_CODE_OR_PATH = lazy(_CODE.pattern + r"|(?<![\w.-])[\w.-]++/[\w./-]{1,200}+")
_GONE = lazy(
    r"\b(?:removed|removal|deleted|deletion|dropped|retired|renamed|moved|relocated|replaced|"
    r"replaces|superseded|supersedes|migrated|(?:merged|collapsed|folded) into|"
    r"consolidated|extracted from|split into|"
    r"decommissioned|uninstalled|deprecated|obsolete|archived|eliminated|reverted|gone|formerly|"
    r"former|previously|originally|used to (?:be|live)|no longer|not exist|n't exist|not found|"
    r"non-?existent)\b|~~|❌|削除|廃止|非推奨|移行済|删除|移除|废弃|弃用|삭제"
)
_DENIED_BEFORE = lazy(
    r"(?:\b(?:no|not|never|don't|avoid|without|instead of|rather than|old|legacy|stale|was|"
    r"remove|removing|delete|deleting|drop|rename|move|replace|migrate|rm|mv)\b"
    r"(?:[ :*`\"'(-]{1,6}\w{1,20}){0,3}[ :*`\"'(-]{0,6})$"
)
_REPLACED_AFTER = lazy(r"[`*/() ]{0,6}(?:→|->|=>)")
_HEDGED = lazy(
    r"\b(?:was|were|had|old|legacy|if|e\.g|examples?|such as|would|could|before|"
    r"create[ds]?|plan(?:ned)?|will|propos\w+)\b"
)
_WORK_DONE = lazy(
    r"[\W\d]{0,12}(?:\w{1,20}\W{2,5})?(?:added|created|implemented|updated|modified|fixed|"
    r"refactored|restored|changed|wrote|built|introduced|completed)\b|\W{0,6}(?:\[x\]|✅)"
)
_GONE_SECTION = lazy(
    r"\b(?:removed|removals?|deleted|deletions?|deprecated|retired|legacy|obsolete|renamed|"
    r"superseded|rejected|previous|old|to (?:delete|remove))\b|^\W*before\W*$"
)
_LOG_SECTION = lazy(
    r"\b(?:history|historical|change ?log|alternatives|completed|complete\W*$|done|recent(?:ly)?|"
    r"accomplish\w+|achievements|changes made|(?:files?|tests) (?:created|modified|changed|touched|added)|"
    r"(?:modified|changed|new) files)\b|"
    r"^\W*\d{4}-\d\d-\d\d|✅"
)
_PAST = lazy(
    r"\b(?:was|were|had)\b|^\W{0,8}[a-z]{3,20}ed (?!(?:by|in|at|to|from|as|with|via)\b)[_`]"
)
_FOR_EXAMPLE = lazy(r"\b(?:e\.g\.|example\b)")
_DAY = lazy(r"(?<!\d)20\d\d(?:-\d\d-|年\d\d?月)\d")
_DAY_IN_WORDS = lazy(r"\b(?:\d\d? [^\W\d]{3,10}+\.?|[^\W\d]{3,10}+\.? \d\d?,) 20\d\d\b")
_OCCASION = lazy(
    r"\b20\d\d-\d\d-\d|(?<![\w&])#\d\d|\b(?:session|iteration|sprint|wave) \d|\bthis (?:session|pr)\b"
)
_STORY_LABEL = lazy(
    r"[\W\d]{0,12}(?:the )?(?:evidence|incident|root cause|what (?:happened|shipped)|timeline|origin|"
    r"why|files \w{1,20}ed)\W{0,4}(?:$|[:(—-])"
)
_EXAMPLE_SECTION = lazy(r"\b(?:examples?|naming)\b")


class Story(IntEnum):
    """How far the words around a name tell of one occasion or example, and not of how things are."""

    NONE = 0
    AROUND = 1  # its heading or its paragraph does
    HERE = 2  # its sentence does


class Stance(IntEnum):
    RELIES = 0
    HEDGED = 1  # a wish, a condition or an example
    RECORDS = 2  # work that was done, which stays true
    GONE = 3  # it says so, or forbids it


def wording_at(text: str, start: int, end: int) -> tuple[Stance, Story]:
    """Of the sentence around text[start:end]."""
    before = _END.split(text[max(start - _REACH, 0) : start])[-1].lower()
    after = _END.split(text[end : end + _REACH], maxsplit=1)[0].lower()
    words = _without_names(f"{before}_{after}")
    return _stance(words, before, after), _story(words, before, text, start)


def _stance(words: str, before: str, after: str) -> Stance:
    if _GONE.search(words) or _DENIED_BEFORE.search(before[-100:]) or _REPLACED_AFTER.match(after):
        return Stance.GONE
    if _WORK_DONE.match(words):
        return Stance.RECORDS
    return Stance.HEDGED if _HEDGED.search(words) else Stance.RELIES


def stance_under(label: str) -> Stance:
    """Of all that follows a heading, or a line that leads into a list or a block of code."""
    words = _without_names(label[:_REACH].lower())
    if _GONE_SECTION.search(words):
        return Stance.GONE
    if _LOG_SECTION.search(words):
        return Stance.RECORDS
    return Stance.HEDGED if _EXAMPLE_SECTION.search(words) else Stance.RELIES


def _story(sentence: str, before: str, text: str, start: int) -> Story:
    """A day or a ticket's number is a sign that needs no English."""
    line = _without_names(text[max(start - _REACH, 0) : start].rpartition("\n")[2].lower())
    opens_at = text.rfind("\n", 0, start) + 1
    opening = _without_names(text[opens_at : min(opens_at + _OPENING, start)].lower())
    is_dated = _DAY.search(f"{opening} {line} {sentence}")
    is_an_example = _FOR_EXAMPLE.search(_without_names(before))
    if is_dated or is_an_example or _PAST.search(sentence) or _STORY_LABEL.match(opening):
        return Story.HERE
    is_near = _OCCASION.search(sentence) or _GONE.search(line) or _PAST.search(line)
    return Story.AROUND if is_near else Story.NONE


def story_under(label: str) -> Story:
    """Of what follows a heading, or a line that leads into a list."""
    words = _without_names(label[:_REACH].lower())
    if _STORY_LABEL.match(words):
        return Story.HERE
    return Story.AROUND if _OCCASION.search(words) or _WORK_DONE.match(words) else Story.NONE


def names_a_day(heading: str) -> bool:
    return bool(_DAY.search(heading) or _DAY_IN_WORDS.search(heading))


def _without_names(text: str) -> str:
    """They are not a sentence's words: `old/removed.py` says nothing."""
    return (_CODE_OR_PATH if "/" in text else _CODE).sub("_", text)
