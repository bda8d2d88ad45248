import hmac
import subprocess

import pyrage
import pytest

from notedesk.core.base.errors import NotedeskError
from notedesk.core.sync.mirror.key import Key, new_identity

POST_QUANTUM = b"# public key: age1pq1qqq\nAGE-SECRET-KEY-PQ-1" + b"Q" * 58 + b"\n"
PLUGIN = b"AGE-PLUGIN-YUBIKEY-1" + b"Q" * 20 + b"\n"


def ssh_key(folder, *options, passphrase=""):
    file = folder / "id"
    subprocess.run(["ssh-keygen", "-q", "-N", passphrase, "-f", file, *options], check=True)
    return file


def test_any_identity_of_a_file_can_be_chosen_and_the_first_is_the_default(tmp_path):
    first, second = new_identity(), new_identity()
    both, alone = Key(POST_QUANTUM + first + PLUGIN + second, tmp_path), Key(second, tmp_path)
    as_released = hmac.digest(first.splitlines()[-1], b"key", "sha256").hex()
    assert both.tag("key") == both.among(lambda _: False).tag("key") == as_released
    chosen = both.among(lambda key: key.tag("key") == alone.tag("key"))
    assert chosen.decrypt(alone.encrypt(b"A")) == alone.decrypt(chosen.encrypt(b"A")) == b"A"
    assert both.decrypt(alone.encrypt(b"A")) is None


@pytest.mark.parametrize("options", ["-t ed25519", "-t rsa -b 2048", "-t rsa -b 2048 -m PEM"])
def test_an_ssh_key_serves_whatever_its_comment(tmp_path, options):
    file = ssh_key(tmp_path, *options.split())
    before = Key.read(file)
    subprocess.run(["ssh-keygen", "-qc", "-C", "new", "-f", file], check=True, capture_output=True)
    after = Key.read(file)
    assert after.tag("key") == before.tag("key")
    assert after.decrypt(before.encrypt(b"A")) == b"A"


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda _: POST_QUANTUM, "post-quantum"),
        (lambda _: PLUGIN, "a plugin's"),
        (lambda _: new_identity()[:-9], "is damaged"),
        (lambda _: b"age1qqqq\n", "not an age identity"),
        (lambda _: pyrage.passphrase.encrypt(new_identity(), "sesame"), "by a passphrase"),
        (lambda at: ssh_key(at, "-t", "ed25519", passphrase="sesame").read_bytes(), "by a passph"),
        (lambda at: ssh_key(at, "-t", "ecdsa").read_bytes(), "Ed25519 or RSA"),
        (lambda at: ssh_key(at, "-t", "ed25519").read_bytes()[:200], "no whole"),
    ],
)
def test_a_file_that_cannot_serve_says_why(tmp_path, make, why):
    with pytest.raises(NotedeskError, match=why):
        Key(make(tmp_path), tmp_path)
