"""Prints the guard's rates on the tables in tests/core/guard/tables. Name a table to see its errors."""

import json
import sys
from pathlib import Path

from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.core.text.guard.verdict import screen

TABLES = Path(__file__).parent.parent / "tests/core/guard/tables"
# It breaks up the made-up tokens, so that scanners do not take a table for a leak.
MARKER = "¦"

Row = dict[str, str]


def load(name: str) -> dict[str, list[Row]]:
    text = (TABLES / f"{name}.json").read_text(encoding="utf-8")
    table: dict[str, list[Row]] = json.loads(text.replace(MARKER, ""))
    return table


def missed(rows: list[Row]) -> list[str]:
    """A secret counts as found only if masking removes it."""
    return [
        row["text"]
        for row in rows
        if not screen(row["text"]).reasons
        or ("value" in row and row["value"] in mask_secrets(row["text"]))
    ]


def false_alarms(rows: list[Row]) -> list[str]:
    return [row["text"] for row in rows if screen(row["text"]).reasons]


def main(names: list[str]) -> None:
    for name in names or sorted(file.stem for file in TABLES.glob("*.json")):
        table = load(name)
        misses, alarms = missed(table["flag"]), false_alarms(table["pass"])
        found = f"{len(table['flag']) - len(misses)}/{len(table['flag'])}"
        print(f"{name}: found {found}, false alarms {len(alarms)}/{len(table['pass'])}")
        if names:
            print(*(f"  missed {text!r}" for text in misses), sep="\n")
            print(*(f"  flagged {text!r}" for text in alarms), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
