"""Credentials: tokens by their issuers' prefixes, and plain passwords by what stands beside them."""

import re
from itertools import islice

from notedesk.core.guard.patterns import Hit, Pattern, find, replace
from notedesk.core.regexes import lazy

MASK = "********"

_PLACEHOLDER = lazy(
    r"(?i)^[<\[{($%*~/.…@#&=>-]|^[\w.]+[(<\[{]|\$[({]|\.\.\.|…|xxx|\*\*\*|example|your|redacted|placeholder"
    r"|change.?me|dummy|fake|sample|://"
)
# A variable's name, an attribute or a file says where the secret is, not what it is.
_REFERENCE = lazy(r"[A-Z0-9]+(_[A-Z0-9]+)+|[A-Za-z_]+([._/:]+[A-Za-z_-]+)+")
_ORDINARY_WORDS = """
    string str text bytes number int integer bool boolean true false null none nil any unknown empty
    blank unset required optional password passwd passphrase secret secrets pass pwd token value
    hidden masked removed omitted rotated expired disabled enabled changed reset stored set see ask
    yes never same default generated random prompt env vault keychain keyring bitwarden 1password
    lastpass keepass keepassxc unchanged incorrect invalid wrong missing correct needed encrypted
    hashed protected weak strong valid inherit write read tbd todo n/a user test secretstr varchar
"""
_ORDINARY = frozenset(_ORDINARY_WORDS.split())


def _is_literal(match: re.Match[str]) -> bool:
    value = match["value"]
    plain = value.lower().rstrip(".?!")
    return not (_PLACEHOLDER.search(value) or _REFERENCE.fullmatch(value) or plain in _ORDINARY)


def _looks_random(match: re.Match[str]) -> bool:
    value = match["value"]
    words = re.fullmatch(r"[a-z]+([-_](?:[a-z]+\d?|\d{1,4}))+", value)
    mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    return (
        len(value) >= 12 and " " not in value and bool(mixed) and not words and _is_literal(match)
    )


def _is_password(match: re.Match[str]) -> bool:
    """A plain word counts only if it is quoted or ends the line; otherwise a sentence goes on."""
    value = match["value"].rstrip(".")
    if not _is_literal(match):
        return False
    if not re.fullmatch(r"[^\W\d_]+(-[^\W\d_]+)*:?", value):
        return True
    rest = match.string[match.end() : match.endpos]
    return bool(match["quote"]) or (match["sign"] != "is" and not rest.strip(" \r.|"))


def _token(label: str, cues: tuple[str, ...], shape: str) -> Pattern:
    def is_real(match: re.Match[str]) -> bool:
        return not re.search(r"(?i)x{6}|example|your[-_]", match[0])

    return Pattern(label, cues, rf"(?<![A-Za-z0-9_-])(?:{shape})", is_real)


# Between quotes, everything; otherwise up to a space, less the punctuation of the sentence.
_VALUE = (
    r"""[ \t*]*(?P<quote>["'`])?"""
    r"""(?P<value>(?(quote)(?! )(?:(?!(?P=quote)).){4,200}(?=(?P=quote))|[^\s"'`]{3,}[^\s"'`,;|.)]))"""
)
_PATTERNS = (
    _token("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_\w{30,}"),
    _token("a GitHub token", ("github_pat_",), r"github_pat_\w{22,}"),
    _token("a GitLab token", ("glpat-",), r"glpat-[\w-]{20,}"),
    _token("an API key", ("sk-",), r"sk-(?:ant|proj|svcacct)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}"),
    _token("a Linear key", ("lin_api_", "lin_oauth_"), r"lin_(?:api|oauth)_\w{20,}"),
    _token("an AWS access key", ("akia", "asia"), r"A[KS]IA[A-Z0-9]{16}\b"),
    _token("a Slack token", ("xox",), r"xox[abeprs]-[\w-]{16,}"),
    _token("a Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/[\w/]{24,}"),
    _token("a Google API key", ("aiza",), r"AIza[\w-]{35}"),
    _token("a Stripe key", ("k_live_",), r"[sr]k_live_\w{16,}"),
    _token("a registry token", ("npm_", "hf_"), r"(?:npm|hf)_[A-Za-z0-9]{34,}"),
    _token("a registry token", ("pypi-",), r"pypi-AgE[\w-]{40,}"),
    _token("a Tailscale key", ("tskey-",), r"tskey-[a-z]+-[\w-]{20,}"),
    _token("a signed web token", ("eyj",), r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}"),
    Pattern("a private key", ("private key",), r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----"),
    Pattern("a password in a URL", ("://",), r"://[^\s/:@]*:(?P<value>[^\s/@]{3,})@", _is_literal),
    Pattern(
        "an authorization header",
        ("bearer ", "basic "),
        r"(?i)(?:bearer|authorization: basic) (?P<value>[\w.~+/=-]{16,})",
        _looks_random,
    ),
    Pattern(
        "a password",
        ("passw", "passphrase", "_pass", "psk", "pwd"),
        r"(?i)(?:(?<!no)passw(?:or)?d|passphrase|(?<=[a-z])_pass|\bpsk|\bpwd)"
        r"(?: for [\w@.-]+(?: [\w@.-]+)?)?[\"'*]* ?(?P<sign>[:=]|\bis\b)" + _VALUE,
        _is_password,
    ),
    Pattern(
        "a password",
        ("--password", "sshpass"),
        r"(?:--password|sshpass -p)(?P<sign> )" + _VALUE,
        _is_password,
    ),
    Pattern(
        "a password",
        ("mysql", "curl ", "login"),
        r"(?:\bmysql\w*\b[^\n|]{0,200} -p|\bcurl\b[^\n|]{0,200} (?:-u|--user) ['\"]?[\w.@-]+:"
        r"|(?i:login): [\w.@-]+ / )(?P<value>[^\s'\"`]{4,})",
        _is_literal,
    ),
    Pattern(
        "a key or token",
        ("token", "secret", "key"),
        r"(?i)(?:token|secret|(?:api|access|secret|private)[ _-]?key)[\"'*]* ?(?:[:=]|\bis\b)"
        + _VALUE,
        _looks_random,
    ),
)
_MAX_REPEATED = 50
_KEY_BODY = lazy(r"(?:\s+[A-Za-z0-9+/=]{16,})+(?:\s+[A-Za-z0-9+/=]+(?=\s+-----END))?")


def find_secrets(text: str) -> list[Hit]:
    hits = []
    for hit in find(_PATTERNS, text):
        if hit.label != "a private key":
            hits.append(hit)
        elif body := _KEY_BODY.match(text, hit.end):  # the marker alone is only documentation
            hits.append(hit._replace(start=body.start(), end=body.end()))
    return _with_repeats(text, hits) if hits else hits


def secret_values(text: str) -> set[str]:
    return {text[hit.start : hit.end] for hit in find_secrets(text)}


def _with_repeats(text: str, hits: list[Hit]) -> list[Hit]:
    """Once a value is known for a secret it is one everywhere, unless it is an ordinary word."""
    labels = {text[hit.start : hit.end]: hit.label for hit in hits[:_MAX_REPEATED]}
    repeats = [
        Hit(label, text.count("\n", 0, match.start()) + 1, *match.span())
        for value, label in labels.items()
        if len(value) > 5 and not value.isalpha()
        for match in islice(re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", text), _MAX_REPEATED)
    ]
    apart = (r for r in repeats if not any(h.start < r.end and r.start < h.end for h in hits))
    return sorted([*hits, *apart], key=lambda hit: hit.start)


def mask_secrets(text: str, mask: str = MASK) -> str:
    """The text with every secret hidden, and every line still where it was."""
    return replace(
        text, find_secrets(text), lambda hit: re.sub(r"\S+", mask, text[hit.start : hit.end])
    )
