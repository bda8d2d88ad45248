"""A loopback stand-in for the parts of Linear's published GraphQL API that Notedesk uses."""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer

KEY = "lin_api_" + "test"


def matches(node, wanted):
    def holds(key, value):
        if key == "eqIgnoreCase":
            return node.lower() == value.lower()
        return node == value if key == "eq" else matches((node or {}).get(key), value)

    return all(holds(key, value) for key, value in wanted.items())


def label(id_, name, team, is_group=False):
    return {"id": id_, "name": name, "team": team, "isGroup": is_group}


class Linear(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        ours, theirs = {"id": "t2", "key": "ENG"}, {"id": "t1", "key": "OPS"}
        self.data = {
            "teams": [theirs, ours],
            "workflowStates": [
                {"id": "icebox", "name": "Icebox", "type": "backlog", "team": ours},
                {"id": "todo", "name": "Todo", "type": "unstarted", "team": ours},
                {"id": "backlog", "name": "Backlog", "type": "backlog", "team": ours},
            ],
            "issueLabels": [label("not-ours", "type:hive-mind", theirs)],
            "issues": [],
        }
        self.requests = []
        self.fault = None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, query, variables):
        field = re.search(r"\{\s*(\w+)\(", query)[1]
        if field == "issueCreate":
            issue = variables["input"]
            assert uuid.UUID(issue["id"]).version == 4
            self.data["issues"].append(issue | {"url": "https://linear.example/ENG-1"})
            return {field: {"success": True, "issue": self.data["issues"][-1]}}
        if field == "issueLabelCreate":
            self.data["issueLabels"].append(label("made", variables["input"]["name"], {"id": "t2"}))
            return {field: {"issueLabel": {"id": "made"}}}
        nodes = [node for node in self.data[field] if matches(node, variables["filter"])]
        start = int(variables["after"] or 0)  # one node a page
        page = {"hasNextPage": start + 1 < len(nodes), "endCursor": str(start + 1)}
        return {field: {"nodes": nodes[start : start + 1], "pageInfo": page}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        if self.headers["Authorization"] != KEY:
            status, body = 401, {"errors": [{"message": "Authentication required"}]}
        elif server.fault == "throttled":
            status, body = (
                400,
                {"errors": [{"message": "Slow down", "extensions": {"code": "RATELIMITED"}}]},
            )
        elif server.fault == "refused":
            status, body = 200, {"errors": [{"message": "Not allowed"}]}
        elif server.fault == "explained":
            details = {"userPresentableMessage": "The title is too long."}
            status, body = 400, {"errors": [{"message": "Argument error", "extensions": details}]}
        else:
            status, body = 200, {"data": server.answer(request["query"], request["variables"])}
        if server.fault == "answer lost" and "issueCreate" in request["query"]:
            return
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
