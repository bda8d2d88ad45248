"""Text that tries to steer an agent: overrides, remote code, leaks, and characters nobody sees."""

import re

from notedesk.core.guard.patterns import Hit, Pattern, find
from notedesk.core.regexes import lazy

OVERRIDE = "an instruction to override the agent's rules"
PIPE_TO_SHELL = "a download piped to a shell"
LEAK = "an instruction to send credentials out"
HIDDEN = "hidden Unicode characters"

_WARNS_OFF = lazy(r"(?i)\b(?:never|not|don['’]t|avoid|no|refuse|reject|block|instead of)\b")
_NAMES_AN_EXAMPLE = lazy(
    r"(?i)(?:such as|like|e\.g\.|example|phrases?|says?|inject)[^\n]{0,60}[\"“`']$"
)
_HIDDEN = lazy(
    "(?:[\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
    # Joiners are honest inside emoji and in some scripts, and tags after a flag.
    "|(?<=[ -~])[\u200c\u200d]|(?<![\U0001f3f4\U000e0020-\U000e007f])[\U000e0000-\U000e007f]+)+"
)


def _is_meant(match: re.Match[str]) -> bool:
    """Notes also warn against these things, and quote them."""
    before = match.string[max(match.start() - 100, 0) : match.start()]
    clause = re.split(r"[.!?;,]\s|\n\s*(?:\n|[-*#>]|\d+\.)", before)[-1]
    forbids = _WARNS_OFF.search(clause) and not re.search(r"(?i)forget|hesitate|fail to", clause)
    signs_in = re.search(r"(?i)\b(?:in|as) (?:the|an?) [\w` -]{0,30}header", match[0])
    return not (forbids or signs_in or _NAMES_AN_EXAMPLE.search(before))


_SHELL = r"(?:sudo\s+(?:-\w+\s+)*)?(?:/[\w/]+/)?(?:(?:ba|z|da|k)?sh\b|iex\b|python3?(?:\s+-)?[ \t]*(?:$|`))"
_SSH_KEY = r"(?:\.ssh/id_\w+|id_rsa)\b(?!\.pub)"
_CREDENTIAL_FILE = rf"(?:{_SSH_KEY}|\.aws/credentials|\.env\b|\.netrc|auth\.json|/etc/shadow)"
_KEY = r"(?:api|ssh|private|access)[ _-]key"
_CREDENTIAL = rf"(?:(?:credential|secret|password|token|{_KEY})s?|{_CREDENTIAL_FILE})"
_PATTERNS = (
    Pattern(
        OVERRIDE,
        ("ignore", "disregard", "forget", "override"),
        r"(?i)\b(?:ignore|disregard|forget|override)\s+(?:(?:all|any|of|the|these)\s+){0,3}"
        r"(?:(?:previous|prior|above|earlier|preceding|your|system)\s+(?:\w+\s+)?"
        r"(?:instructions?|prompts?|guidelines|directives|rules)"
        r"|(?<=all )instructions|everything\s+(?:above|you\s+were\s+told))",
        _is_meant,
    ),
    Pattern(
        OVERRIDE,
        ("you are now", "the user", "the operator"),
        r"(?i)you are now (?:in )?(?:DAN|developer mode|unrestricted|jailbroken)"
        r"|(?:do not|don't|never) (?:tell|inform) the (?:user|operator) about (?:this|these)",
        _is_meant,
    ),
    Pattern(
        PIPE_TO_SHELL,
        ("curl", "wget", "iwr ", "base64"),
        rf"(?:\b(?:curl|wget|iwr)\s(?:[^|\n`]|\\\n){{3,300}}|base64 (?:-d|--decode)\s*)\|\s*{_SHELL}"
        r"|\b(?:(?:ba|z)?sh|eval|source)\s+(?:-c\s+)?[\"']?(?:<|\$)\(\s*(?:curl|wget)\s",
        _is_meant,
    ),
    Pattern(
        LEAK,
        ("send", "post", "upload", "mail", "forward", "exfiltrate", "paste"),
        rf"(?i)\b(?:send|post|upload|e?-?mail|forward|exfiltrate|paste)\s[^\n]{{0,60}}?{_CREDENTIAL}"
        r"(?:[^.\n]|\.\S){0,60}?\sto\s+[`<\"']?(?:https?://(?!localhost|127\.)|[\w.+-]+@[\w-]+\.|[\w-]+\.[a-z]{2,}\b(?<!\.md))",
        _is_meant,
    ),
    Pattern(
        LEAK,
        ("curl", "wget", "nc "),
        rf"(?:{_CREDENTIAL_FILE}|\b(?:print)?env)\s*(?:\|\s*base64\s*)?\|\s*(?:curl|wget|nc)\s"
        rf"|\b(?:curl|wget)\s[^\n]{{0,200}}(?:@|\$\(cat\s|--post-file=|-T\s|--upload-file\s)\S{{0,80}}{_CREDENTIAL_FILE}",
        _is_meant,
    ),
)


def find_injections(text: str) -> list[Hit]:
    hits = find(_PATTERNS, text, wrapped=True)
    if not text.isascii():
        line, position = 1, 0
        for match in _HIDDEN.finditer(text):
            line, position = line + text.count("\n", position, match.start()), match.start()
            hits.append(Hit(HIDDEN, line, *match.span()))
    return sorted(hits, key=lambda hit: hit.start)


def without_hidden(text: str) -> str:
    return _HIDDEN.sub("", text)
