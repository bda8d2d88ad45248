"""Whether the signature of a line tells one error from others."""

from notedesk.core.base.regexes import lazy

_WORD = lazy(r"[^\W\d_]{2,}+")
_KINDS = ("error", "errors", "exception", "exceptions")  # as in `KeyError`
# A wrapper, such as make or a test runner, says that something failed, and not why.
_VERDICT = """
    err fatal fail fails failed failure failures warn warning warnings panic abort aborted aborting
    command process subprocess child program script task job build test tests pass passed skipped
    deselected run ran line npm make exit exited exiting code status return returned non zero
    finished complete completed occurred unknown unexpected traceback most recent call last total
    something went wrong please try again see above following previous due compilation terminated
    generated interrupted collection stopped elifecycle result ignored measured filtered out
    the and for not with was has does this that while during from
"""
# How tools say that something is not there, or out of reach.
_ABSENT = """
    such file directory found find open permission denied cannot can could unable invalid internal
    assert bash zsh errno enoent exist access stat read locate module named package matching distribution
    version versions satisfies requirement none loading shared libraries object import
"""
_SUMMING_UP = frozenset(_VERDICT.split())
_COMMONPLACE = _SUMMING_UP.union(_ABSENT.split())
# These also name what they ran.
_SUMMARY = lazy(
    r"\] error #|# exit status|(?:exit|exited with|returned) (?:code|status):? #"
    r"|(?:due to|found) # (?:previous )?error|log of this run"
)
_NAME_OR_CODE = lazy(r"['\"`]\w|[a-z]\d")
_ABSENCE = (
    "no such",
    "no module",
    "no matching",
    "not found",
    "not find",
    "not exist",
    "cannot",
    "can't",
)
_PROGRAM = lazy(r"\A[a-z][\w+-]*: ")


def words_of(signature: str) -> list[str]:
    return _WORD.findall(signature)


def is_summary(signature: str) -> bool:
    """`1 failed in 0.03s`, or `make: *** [all] Error 1`."""
    if found := _SUMMARY.search(signature):
        # Unless a reason follows: `exit status 1: pg_config is missing`.
        signature = signature[found.end() :].partition(": ")[2]
    return _says_only(signature, _SUMMING_UP) and not _NAME_OR_CODE.search(signature)


def is_commonplace(signature: str) -> bool:
    """Whether it has only words that any failure may have."""
    return _says_only(signature, _COMMONPLACE)


def is_bare_absence(signature: str) -> bool:
    """Whether it says only that something is missing, so that all depends on what."""
    is_absence = any(phrase in signature for phrase in _ABSENCE)
    return is_absence and is_commonplace(_PROGRAM.sub("", signature))


def _says_only(signature: str, known: frozenset[str]) -> bool:
    return all(len(w) == 2 or w in known or w.endswith(_KINDS) for w in words_of(signature))
