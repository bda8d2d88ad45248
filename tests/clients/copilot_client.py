"""GitHub Copilot's CLI."""

import json
import re

from clients.client import Client
from clients.gemini_client import IMPORTS, NAMES, instructions
from clients.headers import header

FORMS = (*IMPORTS, "[@{}]", "[a](@{})", "<@{}>", "@{}'s", "see:@{}", "-@{}", "a/@{}", "@{},and")
FILES = (
    ".github/copilot-instructions.md",
    "AGENTS.md",
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "GEMINI.md",
)
RULE_KEYS = (
    *("applyTo: '**'", 'applyTo: "**/*"', "applyTo: '*'", "applyTo: src/**", "applyTo: **/*.ts"),
    *("applyTo: [a/**, b/**]", "applyTo:", "description: Style", "paths: src/**", "paths: ['**']"),
    *(f"excludeAgent: {agent}" for agent in ("code-review", "cloud-agent", "[coding-agent]")),
)


class Copilot(Client):
    name, package = "copilot", "@github/copilot"

    def lay_out(self, layout):
        _Home(layout).fill()

    def command(self, modules, layout, url):
        return [next(modules.glob(f"{self.package}-*/copilot")), "--prompt", "Go."], {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_OFFLINE": "true",
            "XDG_CACHE_HOME": modules / ".cache",  # where it unpacks itself
        }

    def is_turn(self, path, request):
        return bool(request.get("tools"))

    def answer(self, request, calls):
        chunk = {"id": "c", "object": "chat.completion.chunk", "model": request["model"]}
        delta = {"role": "assistant", "content": "Done."}
        yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}


class _Home:
    def __init__(self, layout):
        self.layout, self.own = layout, layout.home / ".copilot"
        if layout.chance(0.15):
            self.own = layout.home / "config"
            layout.variables["COPILOT_HOME"] = str(self.own)
        path = layout.pick("shop", "work/my shop.v2")
        root = layout.repository(path) if layout.chance(0.85) else layout.home / path
        self.places = [layout.home, root, root / "pkg", root / "pkg/api"]
        layout.write(root / "pkg/api/main.py", "")
        layout.start = layout.pick(root, *self.places[1:])

    def fill(self):
        layout = self.layout
        files = (place / name for place in self.places for name in FILES)
        for file in (self.own / "copilot-instructions.md", *layout.some(0.3, files)):
            instructions(layout, file, FORMS, "<body>")
        for place in layout.some(0.5, [self.own, *(place / ".github" for place in self.places)]):
            names = ("a.instructions.md", "b.instructions.md", "web/c.instructions.md", "d.md")
            self.rules(place / "instructions", names)
        for place in layout.some(0.3, self.places):
            self.rules(place / ".claude/rules", ("a.md", "web/b.md"))
        homes = (
            place / name for place in self.places for name in (".github", ".agents", ".claude")
        )
        for home in (self.own, *layout.some(0.4, homes)):
            self.offers(home)
        off = {"disabledSkills": layout.some(0.1, NAMES)}
        layout.write(self.own / "settings.json", json.dumps(off))

    def rules(self, folder, names):
        layout = self.layout
        for name in layout.some(0.5, names):
            top = f"---\n{layout.pick(*RULE_KEYS)}\n---\n" if layout.chance(0.8) else ""
            layout.save(folder / name, f"{top}<body>\n")

    def offers(self, home):
        layout = self.layout
        skills = ("skills/{}/SKILL.md", "skills/{}/SKILL.md", "skills/group/{}/SKILL.md")
        for path in layout.some(
            0.3, (*skills, "agents/{}.agent.md", "agents/{}.md", "commands/{}.md")
        ):
            name = layout.pick(*NAMES) if layout.chance(0.3) else f"s{layout.between(0, 10**6)}"
            more = "disable-model-invocation: true\n" if layout.chance(0.1) else ""
            if not (file := home / path.format(name)).exists():
                layout.save(file, _telling(header(layout, name, more), path) + "\nYou help.\n")


def _telling(top, path):
    """A file with no description is listed by its first lines, which a marker cannot tell from one."""
    if path.startswith("commands") and not re.fullmatch(r"(?s)--- *\n.+\n--- *\n", top):
        return top.replace("<description>", "words")
    return top if "\ndescription:" in top else top.replace("<description>", "<aside>")


CLIENT = Copilot()
