"""Passwords that only the command around them shows to be one."""

import re

from notedesk.core.base.regexes import lazy
from notedesk.core.text.guard.known_places import ARGUMENT, is_argument
from notedesk.core.text.guard.patterns import Pattern, line_after, line_before
from notedesk.core.text.guard.values import PASSWORD, is_literal, is_word

_REACH = 600  # characters of one command, over all its lines
_CONTINUED = lazy(r"\\\r?\n")
_QUOTED = lazy(r""""[^"\n]{0,200}+"|'[^'\n]{0,200}+'""")
_LDAP_TOOLS = ("search", "add", "modify", "delete", "passwd", "whoami", "compare", "modrdn", "exop")
_LDAP_TOOL = lazy(rf"\b(?:ldap(?:{'|'.join(_LDAP_TOOLS)})|slappasswd)\b")
_PIPED_TO_CHPASSWD = lazy(r"[^|]{0,300}+\|[^|]{0,100}?\bchpasswd\b")
_PRINTED = lazy(r"\b(?:echo|printf) ")
_FED_TO_CHPASSWD = lazy(
    r"chpasswd(?: -\w{1,20}+){0,3}+ ?<<< ?\$?$"
    r"|chpasswd(?:[^\n<]{0,40}+<<[^\n]{1,40}+|:[^|]{1,60}+\|\r?)\n"
    r"(?:[ \t]{0,12}+[\w.$-]{1,64}+:[^\n]{1,200}+\n){0,20}+[ \t]{0,12}+$"
    r"|<<[^\n|]{1,40}+\|[^\n|]{0,40}?chpasswd\r?\n(?:[\w.$-]{1,64}+:[^\n]{1,200}+\n){0,20}+$"
)


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - _REACH, 0) : match.start()]


def _is_for_ldap(match: re.Match[str]) -> bool:
    line = _CONTINUED.sub(" ", _before(match)).rpartition("\n")[2]
    tools = list(_LDAP_TOOL.finditer(line))
    if not tools:
        return False
    between = _QUOTED.sub("", line[tools[-1].end() :])
    # To the other tools, -s is a scope and -a is a mode.
    takes_it = match["option"] == "w" or tools[-1][0].endswith("passwd")
    if not takes_it or any(mark in between for mark in "|;&`"):
        return False
    after = line_after(match.string, match.end())
    if match["quote"] or not is_word(match["value"]):
        return is_argument(match)
    # A sentence that only mentions the option has no others.
    has_others = " -" in between or after.startswith(" -")
    return has_others and is_literal(match["value"])


def _is_for_chpasswd(match: re.Match[str]) -> bool:
    after = _CONTINUED.sub(" ", match.string[match.end() : match.end() + _REACH]).partition("\n")[0]
    is_piped = _PIPED_TO_CHPASSWD.match(after) and _PRINTED.search(
        line_before(match.string, match.start(), _REACH)
    )
    is_given = is_piped or _FED_TO_CHPASSWD.search(_before(match))
    return bool(is_given) and is_literal(match["value"], quoted=True)


def _is_plain_text(match: re.Match[str]) -> bool:
    around = match[0] + line_after(match.string, match.end())
    return bool(match["quote"] or "-asplain" in around.lower()) and is_argument(match)


PASSWORD_COMMANDS = (
    Pattern(
        PASSWORD,
        (*(f"ldap{tool}" for tool in _LDAP_TOOLS), "slappasswd"),
        r"(?<!\S)-[xvcLZ]{0,6}+(?P<option>[wsa])(?: {1,8}+|(?![a-z]{1,20}+\b))" + ARGUMENT,
        _is_for_ldap,
        _REACH,
    ),
    Pattern(
        PASSWORD,
        ("chpasswd",),
        r"""(?:(?P<quote>["'])|(?<!\S)|(?<=\\n))(?:[\w.@-]|\$\{?|\}){1,64}+:["']?+"""
        r"""(?P<value>(?! )(?(quote)(?:(?!\\n|(?P=quote))[^\n]){3,200}+"""
        r"""|(?:(?!\\n)[^\s"'`|]){3,200}+))""",
        _is_for_chpasswd,
        _REACH,
    ),
    Pattern(
        PASSWORD,
        ("convertto-securestring",),
        r"(?i:ConvertTo-SecureString(?: {1,8}+-(?:AsPlainText|Force|String)){0,3}+)[ :] {0,8}+\(?"
        + ARGUMENT,
        _is_plain_text,
    ),
    Pattern(
        PASSWORD,
        ("convertto-securestring",),
        r"""(?P<quote>["'])(?P<value>[^\n"']{4,200}+)(?P=quote) ?\| ?(?i:ConvertTo-SecureString)""",
        is_argument,
    ),
)
