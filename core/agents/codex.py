"""Codex."""

from pathlib import Path

from notedesk.core.agents.agent import Account, Agent, Connection


class Codex(Agent):
    name = "codex"
    label = "Codex"

    def connection(self, account: Account) -> Connection:
        own = own_folder(account)
        remark = "Codex runs a new hook only once you trust it: open /hooks there."
        return Connection(own / "hooks.json", "PostToolUse", own / "config.toml", remark)


def own_folder(account: Account) -> Path:
    return account.folder("CODEX_HOME", ".codex")


AGENT = Codex()
