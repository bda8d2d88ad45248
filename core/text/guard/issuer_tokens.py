"""Tokens that their issuers mark with a prefix."""

import re

from notedesk.core.base.regexes import lazy
from notedesk.core.text.guard.patterns import Pattern

GOOGLE_API_KEY = "a Google API key"
WEB_TOKEN = "a signed web token"

_STAND_IN = lazy(r"(?i)x{6}|0{12}|example|your[-_]|redacted|placeholder")


def _is_real(match: re.Match[str]) -> bool:
    return not _STAND_IN.search(match[0])


def _token(label: str, cues: tuple[str, ...], shape: str) -> Pattern:
    return Pattern(label, cues, rf"(?a)(?<![\w-])(?:{shape})", _is_real)


ISSUER_TOKENS = (
    _token("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_\w{30,}"),
    _token("a GitHub token", ("github_pat_",), r"github_pat_\w{22,}"),
    _token("a GitLab token", ("glpat-",), r"glpat-[\w-]{20,}"),
    _token("an API key", ("sk-",), r"sk-(?:ant|proj|svcacct|or-v1)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}"),
    _token("an API key", ("gsk_", "xai-", "pplx-"), r"(?:gsk_|xai-|pplx-)[A-Za-z0-9]{40,}"),
    _token("an API key", ("r8_", "ntn_"), r"(?:r8|ntn)_[A-Za-z0-9]{36,}"),
    _token("an API key", ("tvly-", "nvapi-"), r"(?:tvly|nvapi)-(?=[\w-]{0,80}[A-Z])[\w-]{32,}"),
    _token("a Supabase key", ("sbp_", "sb_secret_"), r"sbp_[\da-f]{40}|sb_secret_[\w-]{30,}"),
    _token("a Linear key", ("lin_api_", "lin_oauth_"), r"lin_(?:api|oauth)_\w{20,}"),
    _token("an AWS access key", ("akia", "asia"), r"A[KS]IA[A-Z0-9]{16}\b"),
    _token("a Slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-[\w-]{16,}"),
    _token("a Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/[\w/]{24,}"),
    _token(GOOGLE_API_KEY, ("aiza",), r"AIza[\w-]{35}"),
    _token("a Stripe key", ("k_live_", "whsec_"), r"[sr]k_live_\w{16,}|whsec_\w{24,}"),
    _token("a registry token", ("npm_", "hf_"), r"(?:npm|hf)_[A-Za-z0-9]{34,}"),
    _token("a registry token", ("pypi-",), r"pypi-AgE[\w-]{40,}"),
    _token("a Tailscale key", ("tskey-",), r"tskey-[a-z]{1,12}-[\w-]{20,}"),
    _token(WEB_TOKEN, ("eyj",), r"eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}"),
    _token("a Google OAuth secret", ("gocspx-", "ya29."), r"(?:GOCSPX-|ya29\.)[\w-]{24,}"),
    _token("a SendGrid key", ("sg.",), r"SG\.[\w-]{16,32}+\.[\w-]{32,}"),
    _token("a Vault token", ("hvs.",), r"hvs\.[\w-]{24,}"),
    _token("a DigitalOcean token", ("_v1_",), r"do[opr]_v1_[0-9a-f]{40,}"),
    _token("a registry token", ("dckr_pat_",), r"dckr_pat_[\w-]{20,}"),
    _token("a Notedesk token", ("notedesk_",), r"notedesk_[0-9a-f]{64}"),
    _token("an age key", ("age-secret-key-",), r"AGE-SECRET-KEY-(?:PQ-)?1[A-Z0-9]{40,}"),
    _token(
        "a Telegram bot token",
        (":aa", "telegram"),
        r"(?:bot)?(?P<value>\d{8,12}+:(?!A{8})[\w-]{34,36}+)(?![\w-])",
    ),
    _token(
        "a Discord webhook", ("/api/webhooks/",), r"discord\.com/api/webhooks/\d{9,24}/[\w-]{40,}"
    ),
)
