"""Gemini CLI."""

import json

from clients.client import Client
from clients.headers import header

IMPORTS = (
    *("@{}", "@./{}", "See @{}.", "(see @{})", "(@{})", "**@{}**", "- @{}", "`@{}`", "    @{}"),
    *("```\n@{}\n```", "~~~\n@{}\n~~~", "<!-- @{} -->", "a@{}", '"@{}"', "@{}#part", "@{}, then"),
)
NAMES = ("deploy", "lint", "ship")  # few, so that they collide
SUBAGENT_KEYS = ("color: red", "tools: Read, Grep", "tools: [read_file]", "max_turns: 5")


class Gemini(Client):
    name, package = "gemini", "@google/gemini-cli"

    def lay_out(self, layout):
        _Home(layout).fill()

    def command(self, modules, layout, url):
        program = modules / self.package / "bundle/gemini.js"
        return ["node", program, "--model", "gemini-2.5-flash", "--prompt", "Go."], {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "made-up",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "NODE_COMPILE_CACHE": modules / ".cache",
        }

    def is_turn(self, path, request):
        return ":streamGenerateContent" in path

    def answer(self, request, calls):
        parts = [{"functionCall": {"name": tool, "args": arguments}} for tool, arguments in calls]
        content = {"role": "model", "parts": parts or [{"text": "Done."}]}
        yield {"candidates": [{"content": content, "finishReason": "STOP"}]}


def instructions(layout, file, forms, role="<text>", depth=0):
    """With imports in these forms, now and then in a long chain."""
    if file.exists() or file.is_symlink():
        return
    if layout.chance(0.08):
        link, file = file, file.with_name(f"real{layout.between(0, 10**6)}.md")
        layout.link(link, file)
    blocks = [role, *layout.some(0.15, [f"<!-- {role} -->"])]
    for _ in range(layout.pick(0, 1, 2) if not depth else layout.chance(0.4 if depth < 2 else 0.8)):
        name = f"{layout.pick('a', 'a', 'a', '_')}{layout.between(0, 10**6)}.md"
        name = (layout.pick("", "", "docs/", "../", "~/") if depth < 2 else "./") + name
        target = layout.home / name[2:] if name[0] == "~" else (file.parent / name).resolve()
        if target.is_relative_to(layout.home) and depth < 11:
            blocks.append(layout.pick(*forms).format(name) if depth < 2 else f"@{name}")
            instructions(layout, target, forms, role, depth + 1)
    layout.save(file, "" if layout.chance(0.03) else "\n\nAnd:\n\n".join(blocks) + "\n")


class _Home:
    def __init__(self, layout):
        self.layout, self.holder = layout, layout.home
        if layout.chance(0.15):
            self.holder = layout.home / "config"
            layout.variables["GEMINI_CLI_HOME"] = str(self.holder)
        self.own = self.holder / ".gemini"
        path = layout.pick("shop", "work/my shop.v2")
        self.root = layout.repository(path) if layout.chance(0.85) else layout.home / path
        layout.write(self.root / "pkg/package.json", "{}\n")
        layout.start = self.root / layout.pick("", "", "pkg")
        self.places = list(dict.fromkeys((layout.home, self.root, layout.start)))

    def fill(self):
        layout, nested = self.layout, self.layout.start / "web"
        layout.calls.append(
            ("read_file", {"file_path": str(layout.write(nested / "a.ts", "A.\n"))})
        )
        for place in (self.own, *self.places, nested):
            for name in (*layout.some(0.7, ["GEMINI.md"]), *layout.some(0.3, ["AGENTS.md"])):
                instructions(layout, place / name, IMPORTS)
        for holder in dict.fromkeys((self.holder, self.root, layout.start)):
            self.skills(holder / ".agents")
            self.skills(holder / ".gemini")
            self.subagents(holder / ".gemini")
        if layout.chance(0.3):
            self.extension(self.own / "extensions/kit")
        if layout.chance(0.6):
            self.memory(self.own / "tmp/mine")
        self.settings()

    def skills(self, home):
        layout = self.layout
        for folder in layout.some(0.3, ("one", "two", "three", "group/one", ".old")):
            name = layout.pick(*NAMES) if layout.chance(0.3) else f"s{layout.between(0, 10**6)}"
            top = header(layout, name).replace("<aside>", "<description>")  # a comment will do
            layout.save(home / "skills" / folder / "SKILL.md", f"{top}\n<body>\n")

    def subagents(self, home):
        layout = self.layout
        for name in layout.some(0.25, NAMES):
            more = f"{layout.pick(*SUBAGENT_KEYS)}\n" if layout.chance(0.3) else ""
            file = home / "agents" / f"{layout.pick('', '', '', '_', 'team/')}{name}.md"
            layout.save(file, header(layout, name, more) + "\nYou help.\n")

    def extension(self, place):
        layout = self.layout
        named = dict(layout.some(0.4, [("contextFileName", "KIT.md")]))
        manifest = {"name": "kit", "version": "1.0.0"} | named
        layout.write(place / "gemini-extension.json", json.dumps(manifest))
        for name in ("GEMINI.md", "KIT.md"):
            layout.save(place / name, "<text>\n")
        self.skills(place)
        if layout.chance(0.3):
            choice = {"kit": {"overrides": [f"!{self.root}/*"]}}
            layout.write(place.parent / "extension-enablement.json", json.dumps(choice))

    def memory(self, place):
        layout = self.layout
        registry = {"projects": {str(layout.start): place.name}}
        layout.write(self.own / "projects.json", json.dumps(registry))
        layout.write(place / ".project_root", str(layout.start))
        for name in layout.some(0.7, ("MEMORY.md", "GEMINI.md")):
            layout.save(place / "memory" / name, layout.lines(layout.pick(3, 3, 250), 120))
        layout.write(place / "memory/note.md", "<aside>\n")

    def settings(self):
        """With no person to ask, it stops in a folder that it does not trust."""
        layout = self.layout
        layout.write(self.own / "trustedFolders.json", json.dumps({str(self.root): "TRUST_FOLDER"}))
        needed = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        layout.write(self.own / "settings.json", json.dumps(needed | self.choices()))
        for place in layout.some(0.4, self.places[1:]):
            layout.write(place / ".gemini/settings.json", f"// Ours.\n{json.dumps(self.choices())}")

    def choices(self):
        layout = self.layout
        context = {
            "fileName": layout.pick("AGENTS.md", ["AGENTS.md", "GEMINI.md"]),
            "importFormat": "flat",
            "memoryBoundaryMarkers": layout.some(0.5, (".git", "package.json")),
        }
        return {
            "context": dict(layout.some(0.2, context.items())),
            "skills": {"disabled": layout.some(0.15, NAMES)},
        }


CLIENT = Gemini()
