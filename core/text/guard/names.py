"""What a name such as `DB_PASSWORD` or `API key` promises about the value beside it."""

import re
from enum import Enum, auto

from notedesk.core.base.regexes import lazy
from notedesk.core.text.guard import values

_ABROAD = (
    "kennwort",
    "contraseña",
    "senha",
    "wachtwoord",
    "пароль",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
)
_TOKENS = ("token", "secret", "key", "credential", "токен", "密钥", "令牌", "トークン")
CUES = ("pass", "pw", "psk", *_TOKENS, *_ABROAD)
# For lower-case text.
KEYWORD = r"pass(?:w(?:or)?d|wort|phrase|code|e(?<=mot de passe))?|pwd?|psk|" + "|".join(
    (*_TOKENS, *_ABROAD)
)

_PART = lazy(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]++|\d++")
# `PASSWORD_FILE` and `token_ttl` are about a secret.
_ABOUT = lazy(
    r"(?:file|path|dir|name|id|arn|ref|url|uri|endpoint|len|length|size|min|max|count|limit|policy"
    r"|hash|hasher|digest|sha|fingerprint|ttl|expiry|expire|timeout|age|type|kind|format|env|var"
    r"|field|label|hint|prompt|command|cmd|header|prefix|regex|pattern|algorithm|encoder|method"
    r"|version|store|provider|manager|source|location|stdin|reset|error|rate|at|address|izer|less)s?"
)
_WHICH_ONE = lazy(r"\d++|prod|production|dev|staging|test|local|old|new|admin|root|db|value|plain")
_ACCOUNT = lazy(
    r"db|database|my(?:sql)?|pg|postgres|redis|mongo|smtp|imap|e?mail|s?ftp|ssh|vpn|wifi|wpa|ldap"
    r"|admin|root|user|sudo|become|auth|login|proxy|bind|mqtt|rabbitmq|smb|(?:key|trust)?store|require"
)
_NOT_AN_ACCOUNT = lazy(
    r"first|second|third|last|next|final|single|multi|one|two|all|tests?|must|by|render"
)
_SECRET_KEY = lazy(
    r"api|access|secret|private|signing|encryption|master|license|licence|app|auth|account|client"
    r"|hmac|session|service|admin|shared|preshared|subscription|recovery|deploy|webhook"
)
_PUBLIC = lazy(
    r"public|pub|publishable|cache|primary|foreign|partition|sort|idempotency|object|s3|gpg|host"
    r"|page|next|continuation|cancellation|design|site"
)
# sudo's NOPASSWD, 1Password, /etc/passwd
_NOT_A_PASSWORD = lazy(r"(?i)(?:(?<![a-z\d])(?:no_?|1)|/)$")
_WHOSE_TOKEN = lazy(r"(?i)([a-z]{1,20})[ _-]?token")
_NAMES_A_USER = lazy(r"(?i)\b(?:user(?:name)?|login|account|uid)\b")


class Promise(Enum):
    PASSWORD = auto()  # even a plain word is one
    PERHAPS_PASSWORD = auto()
    TOKEN = auto()  # only something random is one

    @property
    def label(self) -> str:
        return values.KEY_OR_TOKEN if self is Promise.TOKEN else values.PASSWORD


def promise_of(before: str, keyword: str, suffix: str, nearby: str) -> Promise | None:
    """The name is `keyword` with the end of `before` and with `suffix`."""
    endings = [part.lower() for part in _PART.findall(suffix)]
    if keyword.lower() == "secret" and endings == ["id"]:  # Vault's name for a role's password
        return Promise.TOKEN
    if any(map(_ABOUT.fullmatch, endings)) or (suffix[:1].islower() and keyword != "secret"):
        return None
    parts = _PART.findall(before[-24:]) if re.search(r"[A-Za-z\d][ _.-]?$", before[-2:]) else []
    owner = parts[-1].lower() if parts else ""
    joined = bool(owner) and not before.endswith(" ")
    word = keyword.lower()
    if word in _TOKENS:
        return _token_promise(owner, keyword, joined)
    if word in ("pass", "pw", "pwd"):
        return (
            _abbreviation_promise(owner, keyword, joined, nearby)
            if not endings or all(map(_WHICH_ONE.fullmatch, endings))
            else None
        )
    if _NOT_A_PASSWORD.search(before[-4:]):
        return None
    return Promise.PASSWORD if all(map(_WHICH_ONE.fullmatch, endings)) else Promise.PERHAPS_PASSWORD


def names_a_credential(words: str) -> bool:
    """`access token` and `Vercel token` do. A `node token` or a mere `token` may name anything."""
    owners = _WHOSE_TOKEN.findall(words)
    return "_TOKEN" in words or any(map(_owns_a_credential, owners))


def _owns_a_credential(owner: str) -> bool:
    """An app's or a user's token is as often its id."""
    word = owner.lower()
    is_of_access = _SECRET_KEY.fullmatch(word) or word in ("bot", "refresh", "bearer")
    return word not in ("app", "user") and (bool(is_of_access) or owner[0].isupper())


def _token_promise(owner: str, keyword: str, joined: bool) -> Promise | None:
    if _PUBLIC.fullmatch(owner):
        return None
    if keyword.lower() == "key" and not (
        _SECRET_KEY.fullmatch(owner) or (joined and keyword == "KEY")
    ):
        return None
    return Promise.PERHAPS_PASSWORD if keyword == "SECRET" and joined else Promise.TOKEN


def _abbreviation_promise(owner: str, keyword: str, joined: bool, nearby: str) -> Promise | None:
    """`pass` is also a test's result and a compiler's round, and `pwd` a folder."""
    if joined and _ACCOUNT.fullmatch(owner):
        return Promise.PASSWORD
    if _NOT_AN_ACCOUNT.fullmatch(owner):
        return None
    if (
        joined
        or keyword.lower() != "pass"
        or _ACCOUNT.fullmatch(owner)
        or _NAMES_A_USER.search(nearby)
    ):
        return Promise.PERHAPS_PASSWORD
    return None


def keeps(promise: Promise, value: str, quote: str, stands_alone: bool) -> bool:
    """A plain word counts only if it is quoted or stands alone; otherwise a sentence goes on."""
    if promise is Promise.TOKEN:
        return values.looks_random(value)
    if promise is Promise.PERHAPS_PASSWORD:
        return values.looks_chosen(value) or values.looks_random(value)
    if len(value) < 4 or not values.is_literal(value, quoted=quote not in ("", "`")):
        return False
    if " " in value:
        return not values.describes(value) and not (
            quote == "`" and re.search(r" -|[/|]|^(?:pass|op) ", value)
        )
    if values.is_word(value) or re.search(r"-[a-z]{3,20}ed$", value):
        return (bool(quote) or stands_alone) and not values.describes(value)
    return True
