"""Removes what lies below a home folder, once that is written as `~`."""

import re
from itertools import takewhile

from notedesk.core.base.regexes import lazy

_HOME = r"(?:(?<![\w~])~|\$HOME|\$\{HOME\})"
_RUN = r"""(?:\\ |[^\s"'`,;:)\]]){0,400}+"""
# In quotes, a path goes on to the closing one, or to a command's first option.
_QUOTED = lazy(
    "|".join(
        rf"(?<={opening}){_HOME}(?=[/\\]| \w{{1,40}}\\)(?:(?! --?\w)[^\n{closing}]){{1,400}}+"
        for opening, closing in ("''", '""', "``", "‘’", "“”")
    )
)
# Without them, it goes on over a space if a folder's end follows: `~/Client Work Files/a.db`.
_BARE = lazy(
    rf"{_HOME}[/\\]{_RUN}(?:(?<!\.)(?: [A-Z\d&-][\w&-]{{0,40}}+){{0,4}} \w[\w&-]{{0,40}}+[/\\]{_RUN}){{0,9}}"
)
_SEPARATOR = lazy(r"[/\\]++")
_NAME_PART = lazy(r"[^\W_]+")
# Tools' own places, which are the same for everyone. Any other name was chosen by someone.
_TOOLS_WORDS = """
    config cache local share state bin lib src tmp log logs env profile settings credentials projects
    registry versions hooks skills agents memory plugins site packages known hosts authorized keys
    id rsa ecdsa ed25519 pub conf cfg ini json toml yaml yml xml md lock properties repository
    bash zsh zshenv zprofile fish ssh gnupg gpg agent git gitconfig gitignore ignore net curl wget
    npm npx yarn pnpm nvm node gyp bun deno pip pipx pypi pypoetry pyenv venv uv conda python
    cargo rustup go m2 gradle gem bundle rbenv asdf mise docker kube helm aws azure gcloud terraform
    pgpass psql my cnf vim nvim vscode tmux systemd user claude codex notedesk gh ms playwright
"""
_OF_TOOLS = frozenset(_TOOLS_WORDS.split())


def without_home_paths(text: str, placeholder: str) -> str:
    def hidden(found: re.Match[str]) -> str:
        path = found[0].rstrip(". ")
        return _less_private_part(path, placeholder) + found[0][len(path) :]

    return _BARE.sub(hidden, _QUOTED.sub(hidden, text))


def _less_private_part(path: str, placeholder: str) -> str:
    """After a tool's own place, a space starts its arguments."""
    home, *below = _SEPARATOR.split(path.partition(" ")[0])
    if not (below and below[0].startswith(".")):
        return path if path == f"{home}/" else placeholder
    kept = list(takewhile(_is_a_tools, below))
    if kept == below:
        return path
    return "/".join([home, *kept, placeholder]) if kept else placeholder


def _is_a_tools(name: str) -> bool:
    return all(word.removesuffix("rc") in _OF_TOOLS for word in _NAME_PART.findall(name.lower()))
