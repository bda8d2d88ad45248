from pathlib import Path

import pytest

from notedesk.core.base.error_text import signature
from notedesk.core.recall.fixes.redaction import Redactor
from notedesk.core.recall.fixes.signatures import find_in, is_specific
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
        ("Move '/home/x/Client Work/Globex Merger/db.sqlite' away.", "Move '<path>' away."),
        ('Open "~/Client Work/Globex Merger" again.', 'Open "<path>" again.'),
        ("Open /home/x/Client Work/Big Globex Merger/db.sqlite again.", "Open <path> again."),
        ('Open "~/Bo\'s Merger (old)" again.', 'Open "<path>" again.'),
        ("Run cd ~/Client\\ Work first.", "Run cd <path> first."),
        (
            "Run `~/bin/tool --reset`, then `~/.cargo/bin/cargo build`.",
            "Run `<path> --reset`, then `~/.cargo/bin/cargo build`.",
        ),
        (
            "Clear ~/.claude/projects/-home-x-clients-globex/memory.",
            "Clear ~/.claude/projects/<path>.",
        ),
        ("Add ~/.ssh/globex_prod.pem to ~/.ssh/config.", "Add ~/.ssh/<path> to ~/.ssh/config."),
        ("Source ~/.globexrc, then ~/.bashrc.", "Source <path>, then ~/.bashrc."),
        ("Ask Al Okonkwo, or al.", "Ask <name>, or <name>."),
        ("Call loadAcmeKeys with ACME_URL.", "Call load<name>Keys with <name>_URL."),
        ("Link libshopfront to ShopFront.", "Link lib<name> to <name>."),
        ("Wrap it in <Acme>.", "Wrap it in <<name>>."),
        ("Always install all of it.", "Always install all of it."),
    ],
)
def test_a_fix_loses_what_is_private_and_keeps_the_rest(fix, sent):
    assert REDACTOR.report("", fix).fix == sent


@pytest.mark.parametrize("git_host", ["git.initech.com", "initech.com", "code.eu.initech.co.uk"])
def test_a_private_git_host_takes_its_whole_domain_with_it(git_host):
    redactor = Redactor(Path("/srv/people/al"), [git_host])
    fix = "Join vpn.eu.initech.com, set INITECH_CA, and use example.org."
    assert redactor.report("", fix).fix == "Join <name>, set <name>_CA, and use example.org."


def test_a_public_git_host_and_a_dotted_repository_name_no_firm():
    redactor = Redactor(Path("/srv/people/al"), ["ssh.dev.azure.com", "next.js"])
    assert redactor.report("", "Use Azure next.").fix == "Use Azure next."


@pytest.mark.parametrize(
    ("error", "fix"),
    [
        ("ssh: connect to host buildbox port 22", "Wake buildbox, then ssh deploy@buildbox."),
        ("ssh: connect to host buildbox port 22", "Wake Buildbox."),
        ("buildbox is asleep", "Run scp -r out deploy@buildbox:/srv after waking buildbox."),
        ("curl: (7) Failed to connect to buildbox port 80", "Wake buildbox."),
        ("curl: (6) Could not resolve host: buildbox", "Add buildbox to /etc/hosts."),
        ("cannot open '/home/x/Client Work/Old buildbox Copy'", "Wake it."),
    ],
)
def test_a_host_that_the_lesson_names_is_removed_from_all_of_it(error, fix):
    report = REDACTOR.report(error, fix)
    assert "buildbox" not in "".join(report).lower() and report.fix[:3] == fix[:3]


@pytest.mark.parametrize(
    ("saved", "seen"),
    [
        (
            "ssh: connect to host buildbox port 22: No route",
            "ssh: connect to host b2 port 2: No route",
        ),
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
