"""A real `notedesk serve` on loopback, and the official client for it."""

import json
import subprocess
from contextlib import asynccontextmanager, contextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support import NOTEDESK, run

APP, VAULT = "github.com/acme/app", "github.com/acme/vault"


def new_token(name, *repositories):
    limits = [word for repository in repositories for word in ("--repo", repository)]
    return run("token", "add", name, *limits).out.strip()


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


class Server:
    def __init__(self, process, log):
        self.process, self.log = process, log
        announced = ""
        for line in process.stdout:
            announced += line
            if line == "}\n":
                break
        assert announced, log.read_text()
        self.url = json.loads(announced)["url"]
        self.port = int(self.url.rpartition(":")[2])

    def post(self, path, token, headers=None, **request):
        headers = bearer(token) | (headers or {})
        return httpx2.post(self.url + path, headers=headers, trust_env=False, timeout=60, **request)

    def sync(self, token, repo=APP, **headers):
        return self.post("/agents/me/sync", token, headers, json={"repo": repo})

    @asynccontextmanager
    async def agent(self, token, mode="auto", **headers):
        async with (
            httpx2.AsyncClient(
                headers=bearer(token) | headers, trust_env=False, timeout=60
            ) as http,
            Client(
                streamable_http_client(f"{self.url}/mcp", http_client=http), mode=mode
            ) as client,
        ):

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result
                call.answers.append(result.content[0].text)
                return result.content[0].text

            call.client, call.answers = client, []
            yield call


@contextmanager
def serving(home, *arguments):
    log = home.parent / "serve.log"
    command = [*NOTEDESK, "serve", "--port", "0", "--json", *arguments]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            yield Server(process, log)
        finally:
            process.kill()
