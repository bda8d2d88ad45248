from pathlib import Path

import pytest

from notedesk.core.error_text import signature
from notedesk.core.fixes.redaction import Redactor
from notedesk.core.fixes.signatures import find_in, is_specific
from support import TOKEN

REDACTOR = Redactor(Path("/srv/people/al"), ["al", "Al Okonkwo", "acme", "shop-front"])


@pytest.mark.parametrize(
    ("fix", "sent"),
    [
        (f"Export GH={TOKEN} first.", "Export GH=<GitHub-token> first."),
        ("Mail ops@corp.io.", "Mail <e-mail-address>."),
        (
            "Use db.eu.internal, 10.1.2.3 or 203.0.113.9.",
            "Use <host-name>, <private-address> or <address>.",
        ),
        ("Bind 127.0.0.1 with pkg==1.2.3.4.", "Bind 127.0.0.1 with pkg==1.2.3.4."),
        ("Edit /srv/people/al/clients/x/app.py.", "Edit <path>."),
        ("Edit /home/bo/clients/app.py, or $HOME/clients.", "Edit <path>, or <path>."),
        ("Edit C:\\Users\\bo\\clients\\app.py now.", "Edit <path> now."),
        ("Edit /Users/bo/.npmrc and /etc/hosts.", "Edit ~/.npmrc and /etc/hosts."),
        ("Ask Al Okonkwo, or al.", "Ask <name>, or <name>."),
        ("Call loadAcmeKeys with ACME_URL.", "Call load<name>Keys with <name>_URL."),
        ("Link libshopfront to ShopFront.", "Link lib<name> to <name>."),
        ("Wrap it in <Acme>.", "Wrap it in <<name>>."),
        ("Always install all of it.", "Always install all of it."),
    ],
)
def test_a_fix_loses_what_is_private_and_keeps_the_rest(fix, sent):
    assert REDACTOR.report("", fix).fix == sent


@pytest.mark.parametrize(
    ("saved", "seen"),
    [
        ("EACCES: cannot mkdir '/srv/people/al/acme/x'", "EACCES: cannot mkdir '/opt/y'"),
        ("EACCES: cannot mkdir '/srv/people/al'", "EACCES: cannot mkdir '/home/bo'"),
        ("connect ECONNREFUSED 10.0.0.5:5432", "connect ECONNREFUSED 127.0.0.1:6000"),
        ("connect ECONNREFUSED 127.0.0.1:5432", "connect ECONNREFUSED 10.0.0.5:6000"),
        ("getaddrinfo ENOTFOUND db.example.com", "getaddrinfo ENOTFOUND pg.hooli.internal"),
        ("getaddrinfo ENOTFOUND db.acme.internal", "getaddrinfo ENOTFOUND postgres"),
        ('database "acme_test" does not exist', 'database "nucleus" does not exist'),
        ("acme: gpg has no key for Al Okonkwo, giving up", "x: gpg has no key for Bo, giving up"),
        ("gpg has no key for al, giving up", "gpg has no key for Bo van Dijk, giving up"),
        ("signing failed for al@acme.io: no key", "signing failed for bo@hooli.com: no key"),
        ("src/acme.ts:4:1 - error TS2304: Cannot find", "lib/b.ts:9:2 - error TS2304: Cannot find"),
    ],
)
def test_a_redacted_signature_still_meets_the_error_on_another_host(saved, seen):
    known = REDACTOR.report(saved, "").signature
    assert not any(word in known for word in ("acme", "okonkwo", "people", "10.0"))
    assert find_in(known, signature(f"Starting\n{seen}\nDone"))


@pytest.mark.parametrize(
    ("saved", "seen"),
    [
        ("No module named 'ruamel.yaml'", "No module named 'requests'"),
        ("the checker reports error TS230", "the checker reports error TS2304"),
        ('role "al" does not exist', 'role "x" is fine, but the table "y" does not exist'),
    ],
)
def test_another_error_does_not_meet(saved, seen):
    assert find_in(REDACTOR.report(saved, "").signature, signature(seen)) is None


@pytest.mark.parametrize(
    "text",
    [
        "",
        "error",
        "# # # #",
        "<name> <name> <name> <name> <name>",
        "error: command failed with exit code #",
        "traceback (most recent call last):",
        "bash: <name>: command not found",
        "modulenotfounderror: <name>",
        "npm err! please try again",
        "make: *** [makefile:#: install] error #",
        "# failed, # passed, # skipped in #s",
        "filenotfounderror: [errno #] no such file or directory: '#'",
        "#:#: fatal error: #: no such file or directory",
        "python: can't open file '#': [errno #] no such file or directory",
        "error: no matching distribution found for <name>",
        "error: could not find a version that satisfies the requirement <name> (from versions: none)",
        "modulenotfounderror: no module named '<name>'",
        "error: cannot find module '#'",
        "e<name>" * 40 + " telling vocabulary",
    ],
)
def test_a_signature_that_fits_any_failure_is_refused(text):
    assert not is_specific(text)


@pytest.mark.parametrize(
    "text",
    [
        "error: no matching distribution found for yamlx",
        "protobuf-compiler: command not found",
        'fatal: role "<name>" does not exist',
        "fatal: unable to create '#': file exists.",
        "exit status #: pg_config is missing",
    ],
)
def test_a_signature_that_keeps_what_tells_it_apart_is_taken(text):
    assert is_specific(text)
