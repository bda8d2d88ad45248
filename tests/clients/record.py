"""Runs the real agents on seeded layouts, and says where `loads` disagrees with them."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from clients import CLIENTS
from clients.layout import Layout
from clients.model import scripted_model
from clients.verdicts import RECORDED, arrivals, disagreements
from notedesk.core.notes.agents import AGENTS

INSTALLS = Path("build/clients").absolute()
LAYOUTS = 100
# The agents get a network of their own, with nothing in it but loopback.
OFFLINE = ("unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")


def install(client):
    version = AGENTS[client.name].verified
    manifest = INSTALLS / client.name / "node_modules" / client.package / "package.json"
    if not manifest.exists() or json.loads(manifest.read_text())["version"] != version:
        options = ("--silent", "--no-audit", "--no-fund", "--ignore-scripts")
        place = ("--prefix", INSTALLS / client.name)
        subprocess.run(
            ["npm", "install", *options, *place, f"{client.package}@{version}"], check=True
        )


def turns_of(client, layout):
    """What the agent sends, when it inherits nothing from this environment but its PATH."""
    with scripted_model(client, layout.calls) as (url, turns), tempfile.TemporaryDirectory() as tmp:
        words, variables = client.command(INSTALLS / client.name / "node_modules", layout, url)
        plain = {"HOME": layout.home, "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TMPDIR": tmp}
        done = subprocess.run(
            words,
            cwd=layout.start,
            env=plain | layout.variables | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=300,
        )
    if not turns:
        sys.exit(f"{client.name} asked the model nothing:\n{(done.stdout + done.stderr).decode()}")
    return turns


def compare(client, seeds, top):
    """Returns each layout's record, and whether all agreed."""
    records, agreed = [], 0
    for seed in seeds:
        client.lay_out(layout := Layout(top / f"{client.name}-{seed}/home", seed))
        turns = turns_of(client, layout)
        layout.home.with_name("turns.json").write_text(json.dumps(turns, indent=1))
        runs = arrivals(client, layout, turns)
        records.append(f"{layout.digest} {runs}")
        wrong = list(disagreements(client.name, layout, runs))
        agreed += not wrong
        for line in wrong[:10]:
            print(f"{client.name} {seed}: {line}", flush=True)
    print(f"{client.name}: {agreed} of {len(seeds)} layouts agree", flush=True)
    return records, agreed == len(seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CLIENT", help=", ".join(CLIENTS))
    parser.add_argument("--seeds", nargs=2, type=int, metavar=("FROM", "TO"), help="record nothing")
    parser.add_argument("--keep", type=Path, help="a new folder for the layouts and the requests")
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    clients = [CLIENTS[name] for name in asked.names or CLIENTS]
    if not asked.offline:
        for client in clients:
            install(client)
        os.execvp(OFFLINE[0], [*OFFLINE, *sys.orig_argv, "--offline"])
    seeds = range(asked.seeds[0], asked.seeds[1] + 1) if asked.seeds else range(LAYOUTS)
    all_agree = True
    for client in clients:
        with tempfile.TemporaryDirectory() as top:
            records, agree = compare(client, seeds, (asked.keep or Path(top)).resolve())
        all_agree &= agree
        if not asked.seeds:
            recorded = json.loads(RECORDED.read_text())
            recorded[client.name] = {"version": AGENTS[client.name].verified, "layouts": records}
            RECORDED.write_text(json.dumps(recorded, indent=1, sort_keys=True) + "\n")
    sys.exit(not all_agree)


if __name__ == "__main__":
    main()
