"""Content hashes, spelled as the ledger spells them."""

import hashlib


def digest(content: bytes) -> str:
    return "sha256:" + hashlib.sha256(content).hexdigest()


def digest_or_none(content: bytes | None) -> str | None:
    """A missing file has no hash."""
    return None if content is None else digest(content)


def short_id(*parts: object) -> str:
    joined = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return hashlib.sha256(joined).hexdigest()[:12]
