"""Files a proposal as a Linear issue."""

import json
from collections.abc import Iterator
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.settings.host import Host
from notedesk.core.sync.proposals.proposal import Proposal

LABEL = "type:hive-mind"
_TIMEOUT = 30
_KEPT = "The draft is kept, and sending it again makes no duplicate."


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the key to another server."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Linear:
    def __init__(self, host: Host) -> None:
        self._url, self._team = host.settings.linear_url, host.settings.linear_team
        key = host.environment.get("LINEAR_API_KEY", "").strip()
        if not (key and key.isascii() and key.isprintable() and self._team):
            raise NotedeskError(
                "Linear is not set up.",
                "Set LINEAR_API_KEY in the environment, and `linear_team` (such as ENG) in the config.",
            )
        address = urlsplit(self._url)
        if address.scheme != "https" and address.hostname not in ("127.0.0.1", "localhost", "::1"):
            raise NotedeskError("`linear_url` would send the key unencrypted.", "Use https.")
        is_personal = key.startswith(("lin_api_", "Bearer "))
        self._authorization = key if is_personal else f"Bearer {key}"

    def file(self, proposal: Proposal) -> str:
        """The issue's URL. The issue has the proposal's id, so a retry finds it."""
        try:
            found = self._nodes(
                "issues", "IssueFilter", {"id": {"eq": proposal.id}}, "url", archived=True
            )
            return str((next(found, None) or self._create(proposal))["url"])
        except (KeyError, TypeError, AttributeError):
            raise NotedeskError("Linear's answer was not in the expected form.", _KEPT) from None

    def _create(self, proposal: Proposal) -> Any:
        team = next(self._nodes("teams", "TeamFilter", {"key": {"eq": self._team}}, "id"), None)
        if team is None:
            raise NotedeskError(
                f"Linear has no team with the key {self._team}.", "Check `linear_team`."
            )
        issue = {
            "id": proposal.id,
            "teamId": team["id"],
            "title": proposal.title,
            "description": proposal.description,
            "stateId": self._backlog(team["id"]),
            "labelIds": [self._label(team["id"])],
        }
        query = (
            "mutation($input: IssueCreateInput!) { issueCreate(input: $input) { issue { url } } }"
        )
        return self._ask(query, {"input": issue})["issueCreate"]["issue"]

    def _backlog(self, team: str) -> Any:
        wanted = {"team": {"id": {"eq": team}}, "type": {"eq": "backlog"}}
        states = list(self._nodes("workflowStates", "WorkflowStateFilter", wanted, "id name"))
        if not states:
            raise NotedeskError(f"The team {self._team} has no Backlog.", "Add one in Linear.")
        return min(states, key=lambda state: state["name"] != "Backlog")["id"]

    def _label(self, team: str) -> Any:
        # Names are unique whatever their case, so a second spelling could not be made.
        wanted = {"name": {"eqIgnoreCase": LABEL}}
        for label in self._nodes(
            "issueLabels", "IssueLabelFilter", wanted, "id name isGroup team { id }"
        ):
            if label["team"] and label["team"]["id"] != team:
                continue
            if label["isGroup"]:
                raise NotedeskError(
                    f"In Linear, {label['name']} is a group of labels, which no issue can carry.",
                    f"Rename that group. {_KEPT}",
                )
            return label["id"]
        query = (
            "mutation($input: IssueLabelCreateInput!) "
            "{ issueLabelCreate(input: $input) { issueLabel { id } } }"
        )
        return self._ask(query, {"input": {"name": LABEL, "teamId": team}})["issueLabelCreate"][
            "issueLabel"
        ]["id"]

    def _nodes(
        self, name: str, filter_type: str, wanted: object, fields: str, archived: bool = False
    ) -> Iterator[Any]:
        query = (
            f"query($filter: {filter_type}, $after: String, $archived: Boolean) {{ "
            f"{name}(filter: $filter, after: $after, includeArchived: $archived) {{ "
            f"nodes {{ {fields} }} pageInfo {{ hasNextPage endCursor }} }} }}"
        )
        after = None
        while True:
            page = self._ask(query, {"filter": wanted, "after": after, "archived": archived})[name]
            yield from page["nodes"]
            if not page["pageInfo"]["hasNextPage"] or page["pageInfo"]["endCursor"] == after:
                return
            after = page["pageInfo"]["endCursor"]

    def _ask(self, query: str, variables: dict[str, object]) -> Any:
        headers = {"Authorization": self._authorization, "Content-Type": "application/json"}
        request = Request(
            self._url, json.dumps({"query": query, "variables": variables}).encode(), headers
        )
        try:
            try:
                response = build_opener(_NoRedirects).open(request, timeout=_TIMEOUT)
            except HTTPError as refusal:  # its body says why
                response = refusal
            with response:
                status, body = response.status, response.read()
        except (OSError, HTTPException) as error:
            raise NotedeskError(f"Could not reach Linear: {error}.", _KEPT) from None
        try:
            answer = json.loads(body)
        except ValueError:
            raise NotedeskError(
                f"Linear answered with HTTP {status}, and no JSON.", _KEPT
            ) from None
        for fault in answer.get("errors") or ():  # these come with HTTP 200 too
            details = fault.get("extensions") or {}
            if details.get("code") == "RATELIMITED":
                raise NotedeskError("Linear is limiting requests. Wait a while.", _KEPT)
            reason = details.get("userPresentableMessage") or fault.get("message")
            raise NotedeskError(f"Linear refused: {str(reason).rstrip('.')}.", _KEPT)
        return answer["data"]
