"""An age identity. It encrypts, and it keys the hashes that stand for names and seal commits."""

import hmac
from pathlib import Path

from notedesk.core import clock
from notedesk.core.decoding import text_of
from notedesk.core.errors import NotedeskError
from notedesk.core.paths import read_file

_SECRET = "AGE-SECRET-KEY-1"


class Key:
    def __init__(self, content: bytes, file: Path) -> None:
        import pyrage  # slow to import, and most trees have no key

        self.file = file
        lines = (line.strip() for line in text_of(content).splitlines())
        try:
            secret = next((line for line in lines if line.startswith(_SECRET)), "")
            self._identity = pyrage.x25519.Identity.from_str(secret)
        except pyrage.IdentityError:
            raise NotedeskError(
                f"{file} is not an age identity: it has no whole {_SECRET} line.",
                "Name a file that age-keygen made, with no passphrase, or a new one to have it made.",
            ) from None
        self._secret = str(self._identity).encode()

    @classmethod
    def read(cls, file: Path) -> "Key":
        if (content := read_file(file)) is None:
            raise NotedeskError(
                f"The mirror's key, {file}, is missing.", "Copy it from another of your machines."
            )
        return cls(content, file)

    def encrypt(self, content: bytes) -> bytes:
        import pyrage

        encrypted: bytes = pyrage.encrypt(content, [self._identity.to_public()])
        return encrypted

    def decrypt(self, content: bytes) -> bytes | None:
        """None if it was changed, or was made for another key."""
        import pyrage

        try:
            plain: bytes = pyrage.decrypt(content, [self._identity])
        except (pyrage.DecryptError, OSError):
            return None
        return plain

    def tag(self, purpose: str, *parts: str) -> str:
        """HMAC-SHA-256, in hex. The purpose keeps a tag from serving as another kind."""
        message = "\0".join((purpose, *parts)).encode(errors="surrogateescape")
        return hmac.digest(self._secret, message, "sha256").hex()


def new_identity() -> bytes:
    """As age-keygen writes one."""
    import pyrage

    identity = pyrage.x25519.Identity.generate()
    comments = f"# created: {clock.timestamp()}\n# public key: {identity.to_public()}\n"
    return f"{comments}{identity}\n".encode()
