"""An age identity. It encrypts, and it keys the hashes that stand for names and seal commits."""

import hmac
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file

_SECRET = "AGE-SECRET-KEY-1"
_PASSPHRASE = "is protected by a passphrase, which an unattended sync cannot ask for"
# By what the file holds. The first that fits is the reason.
_UNUSABLE = {
    _SECRET: f"is damaged: it has no whole {_SECRET} line",
    "AGE-SECRET-KEY-PQ-1": "is a post-quantum identity, which pyrage, our age library, cannot read",
    "AGE-PLUGIN-": "is a plugin's identity, and the mirror needs the secret itself to hide names",
    "-> scrypt ": _PASSPHRASE,
    "age-encryption.org/": "is itself encrypted, and an unattended sync cannot open it",
    "BEGIN AGE ENCRYPTED FILE": "is itself encrypted, and an unattended sync cannot ask for its passphrase",
    "PRIVATE KEY-----": "is no whole Ed25519 or RSA key of SSH, the kinds that age takes",
}


class _Identity(NamedTuple):
    opener: Any
    recipient: Any
    secret: bytes


class Key:
    """It stands for the first identity of its file that can be used."""

    def __init__(self, content: bytes, file: Path) -> None:
        self.file = file
        text = text_of(content)
        self._identities = [*_native_identities(text), *_ssh_identities(text, file)]
        if not self._identities:
            reasons = (why for sign, why in _UNUSABLE.items() if sign in text)
            raise _unusable(file, next(reasons, "is not an age identity"))
        self._identity = self._identities[0]

    @classmethod
    def read(cls, file: Path) -> "Key":
        if (content := read_file(file)) is None:
            raise NotedeskError(
                f"The mirror's key, {file}, is missing.", "Copy it from another of your machines."
            )
        return cls(content, file)

    def among(self, fits: Callable[["Key"], bool]) -> "Key":
        """The key of the file's first identity that fits, or else of its first."""
        keys = [self._using(identity) for identity in self._identities]
        return next(filter(fits, keys), keys[0])

    def encrypt(self, content: bytes) -> bytes:
        import pyrage

        encrypted: bytes = pyrage.encrypt(content, [self._identity.recipient])
        return encrypted

    def decrypt(self, content: bytes) -> bytes | None:
        """None if it was changed, or was made for another key."""
        import pyrage

        try:
            plain: bytes = pyrage.decrypt(content, [self._identity.opener])
        except (pyrage.DecryptError, OSError):
            return None
        return plain

    def tag(self, purpose: str, *parts: str) -> str:
        """HMAC-SHA-256, in hex. The purpose keeps a tag from serving as another kind."""
        message = "\0".join((purpose, *parts)).encode(errors="surrogateescape")
        return hmac.digest(self._identity.secret, message, "sha256").hex()

    def _using(self, identity: _Identity) -> "Key":
        key = copy(self)
        key._identity = identity
        return key


def _native_identities(text: str) -> Iterator[_Identity]:
    import pyrage  # slow to import, and most trees have no key

    for line in map(str.strip, text.splitlines()):
        if line.startswith(_SECRET):
            with suppress(pyrage.IdentityError):
                identity = pyrage.x25519.Identity.from_str(line)
                yield _Identity(identity, identity.to_public(), str(identity).encode())


def _ssh_identities(text: str, file: Path) -> Iterator[_Identity]:
    """One at most. Its secret is the key alone, so that a new comment changes no name."""
    if not (text.lstrip().startswith("-----BEGIN") and "PRIVATE KEY-----" in text):
        return
    import pyrage
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization as forms  # pyrage gives no public half

    content = text.lstrip().encode(errors="replace")
    load = forms.load_ssh_private_key if "OPENSSH" in text else forms.load_pem_private_key
    try:
        opener = pyrage.ssh.Identity.from_buffer(content)
        key = load(content, None)
        public = key.public_key().public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH)
        recipient = pyrage.ssh.Recipient.from_str(public.decode())
    except (pyrage.IdentityError, pyrage.RecipientError, ValueError, UnsupportedAlgorithm) as error:
        if "decrypted" in str(error) or "ENCRYPTED" in text:
            raise _unusable(file, _PASSPHRASE) from None
        return
    secret = key.private_bytes(forms.Encoding.DER, forms.PrivateFormat.PKCS8, forms.NoEncryption())
    yield _Identity(opener, recipient, secret)


def _unusable(file: Path, why: str) -> NotedeskError:
    return NotedeskError(
        f"{file} {why}.",
        f"Name a file with an {_SECRET} line, an SSH key with no passphrase, "
        "or a new file to have a key made.",
    )


def new_identity() -> bytes:
    """As age-keygen writes one."""
    import pyrage

    identity = pyrage.x25519.Identity.generate()
    comments = f"# created: {clock.timestamp()}\n# public key: {identity.to_public()}\n"
    return f"{comments}{identity}\n".encode()
