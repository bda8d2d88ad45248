"""Tells a secret from what else stands after a label: a placeholder, a reference, a description."""

import re

from notedesk.core.base.regexes import lazy

PASSWORD = "a password"
KEY_OR_TOKEN = "a key or token"

_JUDGED = 256  # characters; the rest of a longer value changes nothing
_PLACEHOLDER = lazy(
    r"(?i)^[<\[{(…=>|]|^--?[a-z]|^(?-i:[A-Za-z_.:!-]{1,60}+|[a-z][a-z\d_.]{1,60}+|[A-Z]{3,12}+\d{1,4}"
    r"|[A-Za-z]{2,30}+(?:\.[A-Za-z]{2,30}+\d{0,2}){1,5})"
    r"(?:[(<\[{](?:$|[\w\"'$*{, .=-]{0,80}+(?:[)>\]}(\[]|$)))"
    r"|\$[({]|\{\{|#\{|%[({]|^%\w{1,40}%?$|^\\?\$(?:env:\w|\d\w?(?:$|\$)|argon)|^![a-z]{3,12}$|^[&*@:][a-z_.-]{1,60}$"
    r"|\.\.\.|…|xxx|\*\*\*|•••|___|example|your|redacted|placeholder|(?:change|replace).?(?:me|this|it)"
    r"|dummy|fake|sample|[-_]here$|://|<[\w -]{1,40}>|\{\w{1,40}\}"
)
# Of a search for secrets. A generated password has punctuation too, so one mark is not enough.
_REGEX = lazy(
    r"\[\^?(?:[aA0]-[zZfF9]|:al|\\[sw])|\[\^[^\]]{1,8}\][*+{]|\\[sSwWd][*+{]|^\.[*+]|\.[*+]$"
    r"|\\\|[A-Za-z_-]{3}|[A-Za-z_=]{3}\|[A-Za-z_=-]{3,40}+\|[A-Za-z_-]{3}"
)
_VARIABLE = lazy(
    r"\\?\$(?:[A-Z_][A-Z0-9_]*+|[A-Za-z_.:>-]++\d?)(?:[/:@\\].*+)?"
    r"|[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++|(?:process|import\.meta)\.env\.\w++!?"
)
_PATH = lazy(
    r"^(?:~\w{0,32}|\.{1,2}|[A-Za-z]:|%\w{1,40}%)[/\\]|^/[a-z._-]{1,40}+(?:/|$)|^/Users/|^\\\\\w|^\.[a-z]{3}|^arn:"
    r"|\.(?:txt|json|ya?ml|toml|env|pem|key|md|conf|cfg|ini|gpg|age|enc|kdbx|p12|sh|py|[jt]s|token|secret)$"
)
_SEPARATORS = lazy(r"[-_.,/:\\#@]+")
_NAME_PART = lazy(
    r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+){1,8}+\d{0,4}|[a-zA-Z]?\d{0,8}[a-z]{0,2}|[a-z]++\d[a-z]++"
)
_IDENTIFIER = lazy(r"[A-Za-z_]++(?:(?:[./:\\]++|->|\?\.)[A-Za-z_-]++)*+!?")
_NAMES_A_SECRET = lazy(
    r"(?i)[a-z_](?:passw(?:or)?d|pwd|_pass)$|^(?:passw(?:or)?d|pwd)[a-z_]|secretref"
)
# Algorithms, sizes, durations, dates and versions describe a password. `-p` also maps ports.
_TECHNICAL = lazy(
    r"(?i)(?:(?:scram|hmac|pbkdf2)[-_]?)?(?:sha|md|aes|rsa|utf|base|argon|pbkdf|[bs]crypt|yescrypt|oauth"
    r"|wpa|ntlmv|tls|pkcs|fips|ed(?=25519))[-#]?\d{0,5}(?:i?d|i|crypt|url)?(?:[-_/][\w/-]{1,24})?"
    r"|[~<>≥]?\d{1,5}(?:[.,–/-]\d{1,4})?(?:\+|%|-?(?:[nmµ]?s|sec|min|[hdx]|[kmg]i?b|bits?|bytes?|days?|chars?"
    r"|characters?|digits?|words?))(?:-[a-z]{1,12})?|\d{1,3}[–/-]\d{1,3}|\d{4}-\d\d-\d\d|v?\d{1,3}(?:\.\d{1,3}){1,3}"
    r"|[2m]fa|u?int\d{1,2}|(?:[\d.]{7,15}:)?\d{2,5}(?:-\d{2,5})?:\d{2,5}(?:-\d{2,5})?(?:/(?:tc|ud)p)?"
    r"|0x[\da-f]{40}|(?:[a-z][a-z\d_-]{1,30}:){3,8}-?\d{1,20}"  # a blockchain's address; a scoped id
    r"|agent(?::[\w@.+-]{1,64}){2,8}"  # an OpenClaw session
)
_WORD = lazy(r"[^\W\d_]++(?:[-'’/][^\W\d_]++)*+[:?!]?")
_DESCRIBING = lazy(r"(?i)(?:[a-z]{3}(?:ed|able|ible|ally|tion|less|ive)|[^\x00-\u052f])$")
_ORDINARY_WORDS = """
    string str text bytes number int integer bool boolean true false null none nil any unknown empty
    blank unset required optional password passwd passphrase secret secrets pass pwd token value
    hidden masked removed omitted rotated expired disabled enabled changed reset stored set see ask
    yes never same default generated random prompt env vault keychain keyring bitwarden 1password
    lastpass keepass keepassxc unchanged incorrect invalid wrong missing correct needed encrypted
    hashed protected weak strong valid inherit write read tbd todo n/a user test secretstr varchar
    undefined mandatory auto manual manually forgotten lost pending done fail okay okta sso ldap
    kerberos stdin file field input hash plain plaintext cleartext only below above here unused
    monthly weekly daily yearly quarterly always varies private shared temporary unique dynamic
    securestring char object sensitive environment variable username email login host port note
    notes description type name policy length specific time local external internal secure
    option flag argument parameter again first instead with from when then that this will must
    requis obligatoire erforderlich keines aucun
"""
_ORDINARY = frozenset(_ORDINARY_WORDS.split())


def is_literal(value: str, quoted: bool = False) -> bool:
    """Whether this is the thing itself. Inside a string's quotes, `a_b` is not a variable."""
    value = value[:_JUDGED]
    return not (
        value.lower().rstrip(".?!:") in _ORDINARY
        or not any(map(str.isalnum, value))
        or _PLACEHOLDER.search(value)
        or _REGEX.search(value)
        or _VARIABLE.fullmatch(value)
        or _PATH.search(value)
        or _TECHNICAL.fullmatch(value)
        or (("/" in value or "\\" in value) and _is_made_of_names(value))
        or _is_identifier(value, quoted)
    )


def _is_identifier(value: str, quoted: bool) -> bool:
    if not _IDENTIFIER.fullmatch(value):
        return False
    return bool(_NAMES_A_SECRET.search(value) or (not quoted and re.search(r"[_./:\\>]", value)))


def _is_made_of_names(value: str) -> bool:
    return all(_NAME_PART.fullmatch(part) for part in _SEPARATORS.split(value))


def is_word(value: str) -> bool:
    return bool(_WORD.fullmatch(value))


def describes(words: str) -> bool:
    """`auto-generated` and `see the vault` say something about a password."""
    parts = re.split(r"[-\s]", words.lower().rstrip(".?!:"))
    if " " in words:
        fillers = {"the", "in", "is", "a", "to", "be", "not", "of", "at", "password", "see", "ask"}
        return bool(fillers.intersection(parts)) or all(map(describes, parts))
    return len(parts) < 4 and (parts[-1] in _ORDINARY or bool(_DESCRIBING.search(parts[-1])))


def looks_chosen(value: str) -> bool:
    """Like a password even without a sure label: letters, with a digit or a symbol."""
    return (
        len(value) >= 6
        and bool(re.search("[A-Za-z]", value) and re.search(r"[\d!@#$%^&*]", value))
        and not re.search(r"\s|=[^=]", value)
        and not (len(_SEPARATORS.split(value)) > 1 and value.islower() and _is_made_of_names(value))
        and is_literal(value)
    )


def looks_random(value: str) -> bool:
    value = value[:_JUDGED]
    if len(value) < 12 or " " in value or not value.isascii():
        return False
    capitals = sum(map(str.isupper, value)) / len(value)
    mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    if not (mixed or (len(value) >= 20 and 0.3 < capitals < 0.7)):
        return False
    name = value.removesuffix("!") if "." in value else value  # TypeScript's `env.KEY!`
    return not _is_made_of_names(name) and is_literal(value, quoted=True)
