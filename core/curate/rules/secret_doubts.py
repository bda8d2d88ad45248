"""An issuer's token proves itself. A value that is known only by its label may open nothing."""

from functools import lru_cache

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.document import document_of
from notedesk.core.text.guard.issuer_tokens import GOOGLE_API_KEY
from notedesk.core.text.guard.known_places import PASSWORD_IN_A_URL
from notedesk.core.text.guard.names import names_a_credential
from notedesk.core.text.guard.patterns import Hit, line_after, line_before
from notedesk.core.text.guard.values import KEY_OR_TOKEN, PASSWORD

_SHORTEST_TOKEN = 32  # characters, which is 128 bits in hexadecimal
_NEAR = 160  # characters on each side
_FIREBASE_KEY = lazy(r"(?i)firebase_(?:web_)?api_key\W{1,20}+(?:value\W{1,4}+)?\Z")
_SENTRY_ADDRESS = lazy(r"@[\w.]{0,40}sentry\.io/")
_UUID = lazy(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_SKILLS_REFERENCE = lazy(r"/skills/[^/]++/references/")
_NOBODYS_PASSWORD = lazy(r"^(?:password|secret)\d{1,4}$| = |[\u2190-\u21ff]")
_MADE_OF_WORDS = lazy(r"(?:[A-Z]?[a-z]{2,20}+[_-]?){0,5}+\d{0,4}+!?")
_MADE_UP = lazy(r"(?i)(?:(?:secret|pass(?:w[o0]rd)?)[_-]?1?|[a-z]{3}1234?)[!@]?$")
_LANGUAGE = lazy(
    r"(?i)[`~]{3} ?(?!(?:ba|z)?sh|shell|console|powershell|(?:dot)?env|ini|te?xt|json|ya?ml|toml)\w"
)
_CONTAINER = lazy(r"@[a-z][\w-]{0,40}+(?![\w.-])")
_FOR_TRYING = lazy(r"(?i)localhost|127\.0\.0\.1|@(?:example|test)\.|\bdefault\b")
_OTHER_HOST = lazy(
    r"(?i)(?:://|@|\bhost\W{1,6}+)(?!127\.|0\.|(?:[\w-]{1,63}+\.)?(?:example|test)\.)[\w-]{1,63}+\.\w"
    r"|(?<![\w.@/-])(?!example\.)[\w-]++(?:\.[\w-]++)*?\.(?:com|net|org|io|dev|app)\b"
    r"|(?<![\d.])(?!127\.|0\.)\d{1,3}(?:\.\d{1,3}){3}"
)


def doubt_about_secret(text: str, path: str, is_a_guide: bool, hit: Hit) -> str:
    """Why it may be no credential. A guide is written for others to read, or was copied in."""
    value, after = text[hit.start : hit.end], line_after(text, hit.end)
    lead = text[max(hit.start - 80, 0) : hit.start]  # a manifest puts the name on the line above
    if hit.label == GOOGLE_API_KEY and _FIREBASE_KEY.search(lead):
        return "Firebase's are meant to be public."
    if _SENTRY_ADDRESS.match(after):
        return "Sentry's are meant to be public."
    if hit.label == KEY_OR_TOKEN and _may_be_an_id(value, line_before(text, hit.start)):
        return "It may be only an id."
    if hit.label not in (KEY_OR_TOKEN, PASSWORD, PASSWORD_IN_A_URL):
        return ""
    near = text[max(hit.start - _NEAR, 0) : hit.end + _NEAR]
    has_an_address = _OTHER_HOST.search(near)  # however weak the value, it then opens something
    is_short = len(value) < _SHORTEST_TOKEN
    if is_a_guide and is_short and not has_an_address and hit.line in _program_lines(text):
        return "It may be an example."
    if hit.label == KEY_OR_TOKEN:
        return ""
    is_cut_short = after.startswith(("...", "…"))
    if is_cut_short or _NOBODYS_PASSWORD.search(value) or _SKILLS_REFERENCE.search(f"/{path}"):
        return "It may be an example."
    is_local = _FOR_TRYING.search(near) or (hit.label != PASSWORD and _CONTAINER.match(after))
    is_weak = _MADE_UP.search(value) or (
        (is_a_guide or is_local) and _MADE_OF_WORDS.fullmatch(value)
    )
    if is_weak and not has_an_address:
        return "It may be an example, or a default for development."
    return ""


@lru_cache(maxsize=1)
def _program_lines(text: str) -> set[int]:
    """Real values are pasted into commands and settings. Sample code has made-up ones."""
    document = document_of(text)
    programs = (block for block in document.code if _LANGUAGE.search(document.lines[block.start]))
    return {line + 1 for block in programs for line in range(block.start, block.end)}


def _may_be_an_id(value: str, before: str) -> bool:
    has_the_shape = len(value) < _SHORTEST_TOKEN or _UUID.fullmatch(value)
    return bool(has_the_shape) and "token" in before.lower() and not names_a_credential(before)
