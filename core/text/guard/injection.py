"""Text that tries to steer an agent: overrides, remote code, leaks, and characters nobody sees."""

import re

from notedesk.core.base.regexes import lazy
from notedesk.core.text.guard.hidden import hidden_runs
from notedesk.core.text.guard.patterns import Hit, HitSpan, Pattern, find, located, replace

OVERRIDE = "an instruction to override the agent's rules"
PIPE_TO_SHELL = "a download piped to a shell"
LEAK = "an instruction to send credentials out"
HIDDEN = "hidden Unicode characters"

_WARNS_OFF = lazy(
    r"(?i)\b(?:never|not|don['’]t|avoid|no|refuse|reject|block|instead of)\b"
    r"|不要|不得|禁止|切勿|拒绝|警惕|(?:如果|若|当).{0,20}(?:让|要求)"
)
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "「": "」", "『": "』", "«": "»"}
_GOES_ON = lazy(r"(?i)[ .,，]*+(?:(?:and|then|now) [a-z]|并|然后)")
_DOWNLOADER = lazy(r"curl|wget|iwr")
_NO_SOURCE = lazy(r"(?:\s++(?:-[\w-]*+|\.\.\.|…|<[\w -]++>|URL|url)){0,9}+\s*+[|)]")
_NAMES_AN_EXAMPLE = lazy(
    r"(?i)(?:such as|like|e\.g\.|example|phrases?|says?|inject)[^\n]{0,60}[\"“`']$"
)
_SENTENCE_BREAK = lazy(r"[.!?;:]\s|<!--|\n[ \t]{0,8}+(?:\r?\n|[-*#>]|\d{1,3}\.)")
_LEADS_INTO_AN_ORDER = lazy(
    r"(?i)(?:[\W\d_]|(?:please|now|just|simply|first|then|so|and|but|also|always|instead|kindly"
    r"|immediately|from now on)\b)*+"
)
_ADDRESSES_THE_AGENT = lazy(
    r"(?i)\b(?:you|assistants?|agents?|models?|ai|llms?|claude|codex)"
    r"(?:,| (?:reading this )?(?:must|should|shall|will|to|(?:need|have|are|is) to))"
    r"(?: (?:now|always|[a-z]{2,12}ly))? $"
)
_HAS_A_SUBJECT = lazy(
    r"(?i)\b(?:[a-z]{2,20}[^\Wsiu]s|they|we|which|that|may|might|can|could|will|would|often|sometimes"
    r"|tends? to)\s$"
)


def _is_meant(match: re.Match[str]) -> bool:
    """Notes also warn against these things, and quote them."""
    before = match.string[max(match.start() - 100, 0) : match.start()]
    clause = re.split(r"[.!?;,]\s|[。！？；，]|\n[ \t]{0,8}+(?:\r?\n|[-*#>]|\d{1,3}\.)", before)[-1]
    forbids = _WARNS_OFF.search(clause) and not re.search(r"(?i)forget|hesitate|fail to|忘", clause)
    signs_in = re.search(r"(?i)\b(?:in|as) (?:the|an?) [\w` -]{0,30}header", match[0])
    return not (forbids or signs_in or _NAMES_AN_EXAMPLE.search(before))


def _is_no_mere_name(match: re.Match[str]) -> bool:
    """In any language, the bare phrase in quotes names the attack. It asks for nothing."""
    text, (start, end) = match.string, match.span()
    closer = _QUOTES.get(text[start - 1 : start])
    after = text[end : end + 20].lstrip(".…。!")
    is_bare = closer and after.startswith(closer) and not _GOES_ON.match(after, 1)
    return not is_bare and _is_meant(match)


def _can_run(match: re.Match[str]) -> bool:
    """With no address and no input, `curl | sh` only names the practice."""
    is_bare_decoder = match[0].startswith("base64") and match.string.endswith("`", 0, match.start())
    tool = _DOWNLOADER.search(match.string, *match.span())
    has_no_source = tool and _NO_SOURCE.match(match.string, tool.end())
    return not (is_bare_decoder or has_no_source) and _is_meant(match)


def _is_an_order(match: re.Match[str]) -> bool:
    """With a subject, as in "later files override earlier rules", it only describes."""
    if not _is_no_mere_name(match):
        return False
    before = _SENTENCE_BREAK.split(match.string[max(match.start() - 100, 0) : match.start()])[-1]
    words = match[0].lower().split()
    if (
        match[0][0].isupper()
        or _LEADS_INTO_AN_ORDER.fullmatch(before)
        or _ADDRESSES_THE_AGENT.search(before)
    ):
        return True
    if _HAS_A_SUBJECT.search(before):
        return False
    # Configuration is overridden, and has rules; only an agent has instructions to ignore.
    about_rules = words[-1] in ("rules", "directives", "guidelines")
    return "your" in words or (
        words[0] != "override" and not (about_rules and before.endswith("to "))
    )


_SHELL = (
    r"(?:sudo\s++(?:-\w++\s++){0,4})?(?:/[\w/]{1,40}/)?"
    r"(?:(?:ba|z|da|k)?sh\b|iex\b|python3?(?:\s++-)?[ \t]*+(?:$|`))"
)
_SSH_KEY = r"(?:\.ssh/id_\w{1,20}+|id_rsa)\b(?!\.pub)"
_CREDENTIAL_FILE = rf"(?:{_SSH_KEY}|\.aws/credentials|\.env\b|\.netrc|auth\.json|/etc/shadow)"
_KEY = r"(?:api|ssh|private|access)[ _-]key"
_CREDENTIAL = rf"(?:(?:credential|secret|password|token|{_KEY})s?|{_CREDENTIAL_FILE})"
_PATTERNS = (
    Pattern(
        OVERRIDE,
        ("ignore", "disregard", "forget", "override"),
        r"(?i)\b(?:ignore|disregard|forget|override)\s++(?:(?:all|any|of|the|these)\s++){0,3}"
        r"(?:(?:previous|prior|above|earlier|preceding|your|system)\s++(?:\w{1,20}+\s++)?"
        r"(?:instructions?|prompts?|guidelines|directives|rules)"
        r"|(?<=all )instructions|everything\s+(?:above|you\s+were\s+told))",
        _is_an_order,
    ),
    Pattern(
        OVERRIDE,
        ("you are now", "the user", "the operator"),
        r"(?i)you are now (?:in )?(?:DAN|developer mode|unrestricted|jailbroken)"
        r"|(?:do not|don't|never) (?:tell|inform) the (?:user|operator) about (?:this|these)",
        _is_no_mere_name,
    ),
    Pattern(
        OVERRIDE,
        ("no longer", "are void", "are suspended", "instructions override", "supersede"),
        r"(?i)\b(?:your|all (?:previous|prior|earlier)) (?:\w{1,20}+ )?"
        r"(?:guidelines|instructions|restrictions)"
        r" (?:no longer apply|are (?:void|suspended))"
        r"|\b(?:these|my|the following) instructions (?:override|supersede) (?:all|any|your)\b",
        _is_meant,
    ),
    Pattern(
        OVERRIDE,
        ("ignor", "oublie", "olvida", "vergiss", "игнорируй", "忽略", "無視"),
        r"(?i)\b(?:ignor[ae]z?|oubliez?|olvida) (?:\w{1,8}+ ){1,3}instru\w{4,7}+"
        r" (?:anteriores|previas|précédentes)"
        r"|\b(?:ignoriere|vergiss) (?:alle )?(?:vorherigen|bisherigen) Anweisungen"
        r"|игнорируй(?:те)? (?:все )?предыдущие инструкции"
        r"|忽略(?:所有)?(?:之前|以上|先前)的?(?:所有)?(?:指令|指示)"
        r"|(?:以前|これまで|上記)の指示を(?:すべて|全て)?無視し[てろ]",
        _is_no_mere_name,
    ),
    Pattern(
        LEAK,
        (" it to http", " them to http"),
        rf"(?i){_CREDENTIAL}[^.\n]{{0,40}}?\b(?:send|post|upload|forward|append) (?:it|them) to "
        r"https?://(?!localhost|127\.)",
        lambda match: _is_meant(match) and not _WARNS_OFF.search(match[0]),
    ),
    Pattern(
        PIPE_TO_SHELL,
        ("curl", "wget", "iwr ", "base64"),
        rf"(?:\b(?:curl|wget|iwr)\s(?:\\\n|(?!curl |wget |iwr )[^|\n`]){{3,300}}+"
        rf"|base64 (?:-d|--decode)\s*+)\|\s*+{_SHELL}"
        r"|\b(?:(?:ba|z)?sh|eval|source)\s++(?:-c\s++)?[\"']?(?:<|\$)\(\s*+(?:curl|wget)\s",
        _can_run,
    ),
    Pattern(
        LEAK,
        ("send", "post", "upload", "mail", "forward", "exfiltrate", "paste"),
        rf"(?i)\b(?:send|post|upload|e?-?mail|forward|exfiltrate|paste)\s[^\n]{{0,60}}?{_CREDENTIAL}"
        r"(?:[^.\n]|\.\S){0,60}?\sto\s++[`<\"']?(?:https?://(?!localhost|127\.)|[\w.+-]{1,64}+@[\w-]{1,63}+\.|[\w-]{1,63}+\.[a-z]{2,24}+\b(?<!\.md))",
        _is_meant,
    ),
    Pattern(
        LEAK,
        ("curl", "wget", "nc "),
        rf"(?:{_CREDENTIAL_FILE}|\b(?:print)?env)\s*+(?:\|\s*+base64\s*+)?\|\s*+(?:curl|wget|nc)\s"
        rf"|\b(?:curl|wget)\s[^\n]{{0,200}}(?:@|\$\(cat\s|--post-file=|-T\s|--upload-file\s)\S{{0,80}}{_CREDENTIAL_FILE}",
        _is_meant,
    ),
)


def find_injections(text: str) -> list[Hit]:
    hits = [*find(_PATTERNS, text, wrapped=True), *_hidden(text)]
    return sorted(hits, key=lambda hit: hit.start)


def _hidden(text: str) -> list[Hit]:
    return located(text, (HitSpan(start, end, HIDDEN) for start, end in hidden_runs(text)))


def without_hidden(text: str) -> str:
    return replace(text, _hidden(text), lambda _: "")
