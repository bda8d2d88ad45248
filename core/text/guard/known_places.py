"""Secrets that a URL, a header, a command, a statement or a set phrase holds in a known place."""

import re

from notedesk.core.text.guard.patterns import Pattern, line_before
from notedesk.core.text.guard.values import (
    KEY_OR_TOKEN,
    PASSWORD,
    describes,
    is_literal,
    is_word,
    looks_chosen,
    looks_random,
)

PASSWORD_IN_A_URL = "a password in a URL"


def _is_literal(match: re.Match[str]) -> bool:
    return is_literal(match["value"], quoted=True)


def _is_random(match: re.Match[str]) -> bool:
    return looks_random(match["value"])


def _is_chosen(match: re.Match[str]) -> bool:
    return looks_chosen(match["value"])


def _follows_an_account(match: re.Match[str]) -> bool:
    """`admin/v2Users` may be a route, so without spaces the line has to speak of a server."""
    value, before = match["value"], line_before(match.string, match.start())
    is_a_sign_in = match["gap"] or re.search(r"(?i)\bssh\b|\d\.\d{1,3}\.\d{1,3}\.\d", before)
    return bool(is_a_sign_in) and looks_chosen(value)


def is_argument(match: re.Match[str]) -> bool:
    """After an option that a sentence only mentions comes the sentence's next word."""
    value = match["value"]
    if not is_literal(value, quoted=bool(match["quote"])):
        return False
    if match["quote"] or not is_word(value):
        return True
    after = match.string[match.end() : match.end() + 5]
    return not describes(value) and bool(re.match(r"\r?\n|$|`| -| \\| s(?:sh|cp)", after))


ARGUMENT = (
    r"""(?P<quote>["'])?+(?P<value>(?(quote)(?! )[^\n"']{4,200}+(?=["'])"""
    r"""|[^\s"'`]{3,200}[^\s"'`,;|.)]))"""
)
_OPTIONS = r"(?: ++[^\s|;&]{1,80}+){0,12}? ++"
_NAMED_AFTERWARDS = (
    r"""(?<![^\s"'`])(?P<value>[^\s"'`]{6,200}+)["'`]? (?:as|is) (?:the )?(?:\w{1,20}+ )??"""
)
_NAME_ENDS = r"(?![\w-]| (?!for|on|to|when|and|in)\w)"  # not "is the password manager"
KNOWN_PLACES = (
    Pattern(
        PASSWORD_IN_A_URL,
        ("://",),
        r"://[^\s/:@]*+:(?!x-oauth-basic@)(?P<value>(?=[^\s/]{3}[^\s/]{0,200}?@)[^\s/@]++(?:@[^\s/@,\"'`]++(?=@))?)@",
        _is_literal,
    ),
    Pattern(
        "a token in a URL",
        ("://",),
        r"://(?P<value>[\w%+=~-]{16,}+)(?::(?:x-oauth-basic)?)?@\w",
        _is_random,
    ),
    Pattern(
        "an authorization header",
        ("bearer ", "authorization"),
        r"(?i)(?:bearer|authorization[\"']?: ?[\"']?(?:basic|token|apikey)) (?P<value>[\w.~+/=-]{16,})",
        _is_random,
    ),
    Pattern(
        PASSWORD,
        ("password", "identified "),
        r"(?:(?i:\b(?:with|encrypted|login|(?:user|role) [\w\"-]{1,40}+) {1,8}password"
        r"|\bidentified(?: with \w{1,40}+)? by(?: password)?)\s{1,20}+|\bPASSWORD(?: |\())"
        r"[NE]?(?P<quote>['\"])(?P<value>(?! )[^\n'\"]{3,200}+)(?P=quote)",
        _is_literal,
    ),
    Pattern(
        PASSWORD,
        ("identified by", "machine ", "requirepass"),
        r"(?:IDENTIFIED BY|\bmachine \S{1,80}+\s{1,9}login \S{1,80}+\s{1,9}password|\brequirepass) "
        + ARGUMENT,
        is_argument,
    ),
    Pattern(
        PASSWORD,
        ("-pass", "sshpass", "storepass", "redis-cli", " login "),
        r"(?:(?<![\w-])--(?:(?!ask|no)[a-z]{1,12}-)?pass(?:word|phrase)? |\bsshpass -p ?|-storepass "
        rf"|\bredis-cli{_OPTIONS}-a |\b(?:docker|podman|az) login{_OPTIONS}-p )" + ARGUMENT,
        is_argument,
    ),
    Pattern(
        PASSWORD,
        ("mysql", "mariadb", "curl "),
        rf"(?:(?<!--name[ =])\b(?:mysql|mariadb)[a-z-]{{0,8}}+{_OPTIONS}-p['\"]?"
        rf"|\bcurl{_OPTIONS}(?:-u|--user) ['\"]?[\w.@-]{{1,80}}+:)(?P<value>[^\s'\"`]{{4,}})",
        _is_literal,
    ),
    Pattern(
        PASSWORD,
        ("passphrase",),
        r"(?i:passphrase)\*{0,2}: ?\*{0,2} (?P<value>[a-z]{3,12}+(?: [a-z]{3,12}+){3,11}+)\r?$",
        lambda match: (
            not any(map(describes, match["value"].split())) and not describes(match["value"])
        ),
    ),
    Pattern(
        PASSWORD,
        ("login:",),
        r"(?i:login): [\w.@-]{1,80}+ / (?P<value>[^\s'\"`]{4,})",
        _is_literal,
    ),
    Pattern(
        PASSWORD,
        ("login", "cred", "password "),
        r"(?i)(?:\b(?:login|credentials|creds)\*{0,2}(?::| is| are)\*{0,2} `?[\w.@-]{1,80}+`?(?: / |[/:])"
        r"|\b(?:with|and|using|use) (?:the )?password )`?(?P<value>[^\s'\"`]{3,200}[^\s'\"`,;.)])",
        _is_chosen,
    ),
    Pattern(
        PASSWORD,
        tuple(name + end for name in ("root", "admin") for end in ("/", " /", "`", "@")),
        r"(?<![\w./~:-])(?:root|admin)(?:@[\w.-]{1,80}+)?`?(?P<gap> )?/(?(gap) )`?"
        r"(?P<value>[^\s'\"`/]{5,200}[^\s'\"`/,;.)*])(?![^\s'\"`]{0,200}/)",
        _follows_an_account,
    ),
    Pattern(
        PASSWORD,
        ("auth=(", "auth = (", "auth(", "login(", "credential("),
        r"""(?i)(?:auth ?= ?|auth|login|credential)\(["'][^\n"']{1,80}+["'], ?"""
        r"""["'](?P<value>[^\n"']{4,200}+)["']\)""",
        _is_literal,
    ),
    Pattern(
        PASSWORD,
        ("password", "passphrase"),
        _NAMED_AFTERWARDS + r"pass(?:word|phrase)" + _NAME_ENDS,
        _is_chosen,
    ),
    Pattern(
        KEY_OR_TOKEN,
        ("api key", "access key", "secret key", " token"),
        _NAMED_AFTERWARDS + r"(?:(?:API|api|access|secret) key|token)" + _NAME_ENDS,
        _is_random,
    ),
    Pattern(
        KEY_OR_TOKEN,
        ("-token ", "-key ", "-secret "),
        r"--(?:[a-z]{1,12}-)?(?:token|api-key|secret) [\"']?(?P<value>[^\s'\"`]{12,})",
        _is_random,
    ),
)
