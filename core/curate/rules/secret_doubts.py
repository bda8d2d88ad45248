"""An issuer's token proves itself. A value that is known only by its label may open nothing."""

import base64
import json
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError, git
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.document import document_of
from notedesk.core.text.guard.issuer_tokens import GOOGLE_API_KEY, WEB_TOKEN
from notedesk.core.text.guard.known_places import PASSWORD_IN_A_URL
from notedesk.core.text.guard.names import names_a_credential
from notedesk.core.text.guard.patterns import Hit, line_after, line_before
from notedesk.core.text.guard.values import KEY_OR_TOKEN, PASSWORD

_AN_EXAMPLE = "It may be an example."
_SHORTEST_TOKEN = 32  # characters, which is 128 bits in hexadecimal
_NEAR = 160  # characters on each side
_SHORTEST_SOUGHT = 6
_HAS_A_WORD = lazy(r"[A-Za-z][a-z]{3}")
_FOR_DEVELOPMENT = "*test* *test*/** *seed* *seed*/** *fixture*/** e2e/** *compose* *.example"
_LONGEST_LEAD = 1000
_FIREBASE_KEY = lazy(
    r"(?i)firebase[\w -]{0,12}?key\b(?:(?!aiza|_key|maps|gemini)[^\n])*+(?:\n\W{0,20}+value\W{1,4}+)?\Z"
)
_FIREBASE_SETTINGS = lazy(r"[\"'],\s{0,20}+[\"']?authDomain")
_SENTRY_ADDRESS = lazy(r"@[\w.]{0,40}sentry\.io/")
_PUBLISHABLE = lazy(r"sb_publishable_|pk_(?:live|test)_|pk\.eyJ|phc_")
_UUID = lazy(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_BASE58_ADDRESS = lazy(r"[1-9A-HJ-NP-Za-km-z]{43,44}")  # a public key, as Solana writes one
# A table's cell may have its label far above.
_SAYS_SECRET = lazy(r"(?i)api(?!/)|secret|private|access|auth|bot|bearer|refresh|\|")
_SHORT_PARTS = lazy(r"(?:[a-z\d]{1,10}+[-_:./]){2,12}+[a-z\d]{1,10}+")  # a name, more than a key
_CALLED_AN_ID = lazy(r"(?:(?<![a-z])(?i:id)|[a-z]Id)\W{1,6}+\Z")
_CLIENT_KEY = lazy(r"(?i)client[ _-]?key\W{1,8}+\Z")
_SKILLS_REFERENCE = lazy(r"/skills/[^/]++/references/")
_NOBODYS_PASSWORD = lazy(r"^(?:password|secret)\d{1,4}$| = |[\u2190-\u21ff\u3040-\u9fff]")
_MADE_OF_WORDS = lazy(r"(?:[A-Z]?[a-z]{2,20}+[_-]?){0,5}+[@#!]?\d{0,4}+[!@#]?")
_MADE_UP = lazy(r"(?i)(?:(?:secret|pass(?:w[o0]rd)?)[_-]?1?|[a-z]{3}1234?)[!@]?$")
_LANGUAGE = lazy(
    r"(?i)[`~]{3} ?(?!(?:ba|z)?sh|shell|console|powershell|(?:dot)?env|ini|te?xt|json|ya?ml|toml)\w"
)
_ON_THIS_MACHINE = lazy(r"@(?:[a-z][\w-]{0,40}+|127\.0\.0\.1)(?![\w.-])")  # or in a container
_FOR_TRYING = lazy(
    r"(?i)localhost|127\.0\.0\.1|@(?:example|test)\.|(?<![a-z])(?:default|docker)(?![a-z])"
)
_FOR_TESTS = lazy(r"(?i)(?<![a-z])(?:test|demo|seed|mock)(?:s|ed)?(?![a-z])")
_E_MAIL = lazy(r"(?<![\w.+:-])[\w.+-]++@[a-z][\w.-]++")
_OTHER_HOST = lazy(
    r"(?i)(?:://|@|\bhost\W{1,6}+)(?!127\.|0\.|(?:[\w-]{1,63}+\.)?(?:example|test|domain)\.)[\w-]{1,63}+\.\w"
    r"|(?<![\w.@/-])(?!example\.)[\w-]++(?:\.[\w-]++)*?\.(?:com|net|org|io|dev|app)\b(?!\.(?:y|js|ts))"
    r"|(?<![\d.])(?!127\.|0\.)\d{1,3}(?:\.\d{1,3}){3}"
)


def doubt_about_secret(text: str, path: str, is_a_guide: bool, hit: Hit) -> str:
    """Why it may be no credential. A guide is written for others to read, or was copied in."""
    value, after = text[hit.start : hit.end], line_after(text, hit.end)
    if hit.label == GOOGLE_API_KEY and _is_firebases(text, hit):
        return "Firebase's are meant to be public."
    if _SENTRY_ADDRESS.match(after):
        return "Sentry's are meant to be public."
    if hit.label == WEB_TOKEN:
        return _doubt_about_web_token(value)
    if _PUBLISHABLE.match(value):
        return "Its prefix says that it is meant to be public."
    if hit.label == KEY_OR_TOKEN and _may_be_an_id(text, hit):
        return "It may be only an id."
    if hit.label not in (KEY_OR_TOKEN, PASSWORD, PASSWORD_IN_A_URL):
        return ""
    if after.startswith(("...", "…")):
        return "It is cut short."
    near = " ".join(_sides(text, hit))
    may_be_a_sample = len(value) < _SHORTEST_TOKEN and not _has_a_server(text, hit)
    if may_be_a_sample and is_a_guide and hit.line in _program_lines(text):
        return _AN_EXAMPLE
    if hit.label == KEY_OR_TOKEN:
        return ""
    if _NOBODYS_PASSWORD.search(value) or _SKILLS_REFERENCE.search(f"/{path}"):
        return _AN_EXAMPLE
    is_of_words = _MADE_OF_WORDS.fullmatch(value)
    if not (is_of_words or _MADE_UP.search(value)):
        return ""
    is_for_development = (
        (hit.label == PASSWORD_IN_A_URL and _ON_THIS_MACHINE.match(after))
        or (may_be_a_sample and (is_a_guide or _FOR_TESTS.search(_labels_of(text, hit))))
        or (
            not _OTHER_HOST.search(near)
            and (
                _MADE_UP.search(value)
                or _FOR_TRYING.search(near)
                or hit.line in _program_lines(text)
            )
        )
    )
    return "It may be an example, or a default for development." if is_for_development else ""


def may_be_a_fixture(text: str, hit: Hit) -> bool:
    """Should the code have it too. A key or token that is in the code has only leaked twice."""
    value = text[hit.start : hit.end]
    is_chosen = len(value) >= _SHORTEST_SOUGHT and _HAS_A_WORD.search(value)
    is_a_password = hit.label in (PASSWORD, PASSWORD_IN_A_URL)
    return bool(is_a_password and is_chosen) and not _has_a_server(text, hit)


def found_in_code(project: Path, values: Collection[str]) -> set[str]:
    """Among tests, seeds and sample settings. A script may hold a real one."""
    if not (values and (top := repository_root(project))):
        return set()
    files = [f":(glob,icase)**/{name}" for name in _FOR_DEVELOPMENT.split()]
    search = ("grep", "-IhowF", "-f", "-", "--", *files, ":(exclude,icase)*.md", ":(exclude)*.mdc")
    try:
        sought = "\n".join(values).encode(errors="replace")
        literal = {"GIT_LITERAL_PATHSPECS": "0"}
        found = git(top, *search, stdin=sought, timeout=5, allow=(0, 1), environment=literal)
    except GitError:
        return set()
    return set(found.decode(errors="replace").splitlines())


def _labels_of(text: str, hit: Hit) -> str:
    """The heading above it, and the start of its line."""
    _, found, section = text[max(hit.start - _LONGEST_LEAD, 0) : hit.start].rpartition("\n#")
    heading = section.partition("\n")[0] if found else ""
    return f"{heading} {line_before(text, hit.start)}"


def _sides(text: str, hit: Hit) -> tuple[str, str]:
    return text[max(hit.start - _NEAR, 0) : hit.start], text[hit.end : hit.end + _NEAR]


def _has_a_server(text: str, hit: Hit) -> bool:
    """However weak the value, beside a server's address it opens something."""
    return any(_OTHER_HOST.search(_E_MAIL.sub("", side)) for side in _sides(text, hit))


def _is_firebases(text: str, hit: Hit) -> bool:
    lead = text[max(hit.start - _LONGEST_LEAD, 0) : hit.start]
    return bool(_FIREBASE_KEY.search(lead) or _FIREBASE_SETTINGS.match(text, hit.end))


def _doubt_about_web_token(token: str) -> str:
    """It says itself whom it is for, and until when."""
    with suppress(ValueError, TypeError, RecursionError):
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        if claims.get("role") == "anon":
            return "It is for anonymous visitors, so it is meant to be public."
        if "exp" in claims and claims["exp"] < clock.now().timestamp():
            return "It has expired."
    return ""


@lru_cache(maxsize=1)
def _program_lines(text: str) -> set[int]:
    """Real values are pasted into commands and settings. Sample code has made-up ones."""
    document = document_of(text)
    programs = (block for block in document.code if _LANGUAGE.search(document.lines[block.start]))
    return {line + 1 for block in programs for line in range(block.start, block.end)}


def _may_be_an_id(text: str, hit: Hit) -> bool:
    value, before = text[hit.start : hit.end], line_before(text, hit.start)
    if value.islower() and _SHORT_PARTS.fullmatch(value):
        return not _SAYS_SECRET.search(before)
    if _BASE58_ADDRESS.fullmatch(value):
        return not _SAYS_SECRET.search(before)
    if len(value) >= _SHORTEST_TOKEN and not _UUID.fullmatch(value):
        return False
    if _CALLED_AN_ID.search(before) and "secret" not in before.lower():
        return True
    is_only_a_token = "token" in before.lower() and not names_a_credential(before)
    return is_only_a_token or bool(_CLIENT_KEY.search(before))
