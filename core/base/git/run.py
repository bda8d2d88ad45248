"""Runs git without prompts.

Short reads call git directly, because importing GitPython takes longer than they do and they
stand before the first frame. Transfers go through GitPython with the same environment.
"""

import os
import re
from pathlib import Path

from notedesk.core.base.errors import NotedeskError

# Hooks and merge drivers inherit these, and they would point our commands at the wrong repository.
REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
)
# These change what git prints, or what a path or a branch means to it.
IGNORED_VARIABLES = (
    *REPOSITORY_VARIABLES,
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
    *("GIT_CONFIG", "GIT_DIFF_OPTS", "GIT_NAMESPACE"),
)
# The settings that change what we parse.
_AS_PARSED = (
    *("log.showRoot=true", "log.showSignature=false", "log.follow=false"),
    *("log.diffMerges=separate", "i18n.logOutputEncoding=UTF-8", "i18n.commitEncoding=UTF-8"),
    *("diff.renames=true", "diff.renameLimit=1000", "diff.relative=false"),
    *(f"diff.orderFile={os.devnull}", "diff.suppressBlankEmpty=false", "diff.algorithm=myers"),
    *("color.diff=false", "color.grep=false", "color.branch=false", "column.branch=never"),
    *("grep.lineNumber=false", "grep.column=false", "submodule.recurse=false"),
    "core.quotePath=false",
)
# Only these get them. A hook would inherit them, and these run none.
_PARSED_COMMANDS = (
    *("log", "rev-list", "rev-parse", "diff", "diff-tree", "diff-index"),
    *("grep", "status", "branch", "commit-tree"),
)
# This option came with the oldest git that serves, so an older one gives itself away at no cost.
_OLDEST, _NEW_IN_OLDEST = "2.31", "--config-env"


class GitError(NotedeskError):
    pass


class MissingGitError(GitError):
    pass


class OldGitError(NotedeskError):
    """No GitError: those are passed over wherever git's answer is optional."""


def missing_git() -> GitError:
    return MissingGitError("git is not installed, or not on PATH.", "Install git and try again.")


def quiet_environment() -> dict[str, str]:
    """A prompt for a password or a host key would draw over the screen, so fail instead."""
    environment = {k: v for k, v in os.environ.items() if k not in IGNORED_VARIABLES}
    return environment | {
        "GIT_TERMINAL_PROMPT": "0",
        "GCM_INTERACTIVE": "never",
        "SSH_ASKPASS_REQUIRE": "never",
        "GIT_LITERAL_PATHSPECS": "1",
        "LC_ALL": "C",
    }


def git(
    folder: Path | None,
    *arguments: str,
    stdin: bytes = b"",
    timeout: float = 120,
    allow: tuple[int, ...] = (0,),
    environment: dict[str, str] | None = None,
) -> bytes:
    # Slow to import, and a tree with no git never needs them.
    import signal
    import subprocess

    try:
        # In a session of its own, ssh has no terminal to ask on.
        process = subprocess.Popen(
            ["git", *_options(folder, arguments), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=quiet_environment() | (environment or {}),
            start_new_session=True,
        )
    except FileNotFoundError:
        raise missing_git() from None
    try:
        output, errors = process.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        raise GitError(f"git gave no answer in {timeout:g} seconds.", "Try again later.") from None
    if process.returncode and f"unknown option: {_NEW_IN_OLDEST}".encode() in errors:
        raise OldGitError(
            f"Notedesk needs git {_OLDEST} or newer, and this is {git_text(None, 'version')}.",
            "Install a newer git and try again.",
        )
    if process.returncode not in allow:
        reason = first_complaint(errors.decode(errors="replace"))
        raise GitError(f"git failed: {reason}.", "Check the repository and try again.")
    return output


def _options(folder: Path | None, arguments: tuple[str, ...]) -> list[str]:
    options = ["-C", str(folder)] if folder else []
    command = next((word for word in arguments if word[0] != "-" and "=" not in word), "")
    if command in _PARSED_COMMANDS:
        options += [word for setting in _AS_PARSED for word in ("-c", setting)]
        if folder:  # any git can compare two texts outside a repository
            options.append(f"{_NEW_IN_OLDEST}=notedesk.locale=LC_ALL")
    return options


def git_text(folder: Path | None, *arguments: str) -> str:
    """The output of a look-up, or nothing where git has no answer."""
    return os.fsdecode(git(folder, *arguments, allow=(0, 1, 2, 128))).strip()


def first_complaint(stderr: str) -> str:
    """The cause. Where ssh fails, git only adds that it could not read from the remote."""
    lines = [line.strip() for line in stderr.splitlines() if line.strip()] or ["no reason given"]
    at = next((i for i, line in enumerate(lines) if line.startswith(("fatal:", "error:"))), 0)
    if at and "Could not read from remote repository" in lines[at]:
        at -= 1
    cause = re.sub(r"^(fatal|error): ", "", lines[at])
    if cause.startswith("failed to push"):
        said = (
            line.removeprefix("remote:").strip() for line in lines if line.startswith("remote:")
        )
        cause = next(filter(None, said), cause)
    return without_credentials(cause).rstrip(".")


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)
