"""Codex."""

import json
from itertools import product
from string import ascii_lowercase, digits

import tomlkit

from clients.client import Client
from clients.headers import header
from clients.layout import Role

NAMES = ("deploy", "lint", "ship")  # few, so that they collide
SKILL_FOLDERS = (
    *("<name>",) * 6,
    *("group/<name>", ".<name>", "node_modules/<name>", "a/b/c/d/e/<name>", "a/b/c/d/e/f/<name>"),
)
POLICIES = (
    *(
        f"policy:\n  allow_implicit_invocation: {v}\n"
        for v in ("false", "False", "true", "no", '"false"')
    ),
    *("allow_implicit_invocation: false\n", "policy: [\n", "interface:\n  display_name: Mine\n"),
)


class Codex(Client):
    name, package = "codex", "@openai/codex"

    def lay_out(self, layout):
        _Home(layout).fill()

    def command(self, modules, layout, url):
        words, variables = self.program(modules, url)
        return [*words, "--skip-git-repo-check", "--ephemeral", "Go."], variables

    def program(self, modules, url):
        program = next(modules.glob(f"{self.package}-*/vendor/*/bin/codex"))
        options = (
            'model_provider="scripted"',
            f'model_providers.scripted={{name="scripted",base_url="{url}",wire_api="responses"}}',
            "analytics.enabled=false",
            "features.apps=false",
            "features.plugins=false",
        )
        words = (word for option in options for word in ("-c", option))
        return [program, "exec", *words], {}

    def is_turn(self, path, request):
        return path.endswith("/responses")

    def answer(self, request, calls):
        content = [{"type": "output_text", "text": "Done."}]
        items = [
            {
                "type": "function_call",
                "call_id": f"call_{n}",
                "name": tool,
                "arguments": json.dumps(arguments),
            }
            for n, (tool, arguments) in enumerate(calls)
        ] or [{"type": "message", "role": "assistant", "content": content}]
        yield from ({"type": "response.output_item.done", "item": item} for item in items)
        yield {"type": "response.completed", "response": {"id": "r"}}


class _Home:
    def __init__(self, layout):
        self.layout, self.own = layout, layout.home / ".codex"
        if layout.chance(0.15):
            self.own = layout.home / "config"
            layout.variables["CODEX_HOME"] = str(self.own)
        path = layout.pick("shop", "work/shop", "work/my shop.v2")
        has_git = layout.chance(0.85)
        self.main = self.root = layout.repository(path) if has_git else layout.home / path
        if has_git and layout.chance(0.2):
            place = layout.pick(".worktrees/fix", "../fix")
            self.root = layout.worktree(self.main, self.main / place).resolve()
        layout.write(self.root / "pkg/package.json", "{}\n")
        layout.write(self.root / "pkg/api/main.py", "")
        if layout.chance(0.1):
            layout.repository(self.root / "pkg")
        starts = (self.root, self.root, self.root / "pkg", self.root / "pkg/api")
        layout.start = layout.home if layout.chance(0.05) else layout.pick(*starts)
        self.places = list(dict.fromkeys((layout.home, self.main.parent, self.main, *starts)))

    def fill(self):
        layout = self.layout
        for place in (self.own, *self.places):
            others = ("AGENTS.override.md", "TEAM.md", "CLAUDE.md", "agents.md")
            for name in (*layout.some(0.7, ["AGENTS.md"]), *layout.some(0.15, others)):
                self.instructions(place / name)
        if layout.chance(0.6):
            size = layout.pick((3, 10), (80, 100), (300, 40))
            text = layout.pick("v1\n", "\n\nv1\n", "") + layout.lines(*size, Role.BODY)
            layout.save(self.own / "memories/memory_summary.md", text)
            layout.write(self.own / "memories/MEMORY.md", "<aside>\n")
        homes = (place / name for place in self.places for name in (".agents", ".codex"))
        skills = [f for home in dict.fromkeys((self.own, *homes)) for f in self.skills(home)]
        self.settings(skills)

    def instructions(self, file):
        layout = self.layout
        if layout.chance(0.12):
            link, file = file, layout.home / f"dotfiles/{layout.between(0, 10**6)}.md"
            layout.link(link, file)
            if layout.chance(0.25):
                return
        size = layout.pick((2, 10), (2, 10), (30, 40), (100, 200))
        top = layout.pick("", "", "---\ntitle: <body>\n---\n", "<!-- <body> -->\n", "@TEAM.md\n")
        text = (
            layout.pick("", " \n") if layout.chance(0.1) else top + layout.lines(*size, Role.BODY)
        )
        layout.save(file, text)

    def skills(self, home):
        layout = self.layout
        for folder in layout.some(0.2, SKILL_FOLDERS):
            text = header(layout, layout.pick(*NAMES)) + "\n# Café\n\nUse this when <body>.\n"
            path = home / "skills" / folder / layout.pick(*["SKILL.md"] * 15, "skill.md")
            file = (
                layout.write(path, text, "latin-1")
                if layout.chance(0.04)
                else layout.save(path, text)
            )
            if layout.chance(0.15):
                layout.write(file.parent / "agents/openai.yaml", layout.pick(*POLICIES))
            yield file
        if layout.chance(0.005):
            # Just where a full list ends depends on the home's path, so only the ends are marked.
            pack = map("".join, product("p", ascii_lowercase + digits, ascii_lowercase[:20]))
            for name in ("a-<name>", *pack, "z-<name>"):
                layout.write(home / "skills" / name / "SKILL.md", "---\ndescription: Many\n---\n")
        if layout.chance(0.2):
            text = "---\nname: <name>\ndescription: <description>\n---\n"
            file = layout.write(f"dotfiles/{layout.between(0, 10**6)}/SKILL.md", text)
            step = layout.pick("", "SKILL.md")
            layout.link(home / "skills/linked" / step, file.parent / step)
            yield home / "skills/linked/SKILL.md"

    def settings(self, skills):
        layout = self.layout
        chosen = [{"path": str(file)} for file in layout.some(0.1, skills)]
        chosen += ({"name": name} for name in layout.some(0.2, NAMES * 2))
        trusts = ("trusted", "trusted", "trusted", "untrusted")
        config = self.choices(0.25) | {
            "skills": {"config": [each | {"enabled": layout.chance(0.2)} for each in chosen]},
            "projects": {
                str(place): {"trust_level": layout.pick(*trusts)}
                for place in layout.some(0.35, self.places)
            },
        }
        if layout.chance(0.05):
            config["skills"]["include_instructions"] = False
        layout.write(self.own / "config.toml", tomlkit.dumps(config))
        for place in layout.some(0.4, self.places[1:]):
            if place != layout.home:
                layout.write(place / ".codex/config.toml", tomlkit.dumps(self.choices(0.4)))

    def choices(self, share):
        layout = self.layout
        choices = {
            "project_doc_max_bytes": layout.pick(0, 100, 3000, 20_000, 65_536, 200_000),
            "project_doc_fallback_filenames": layout.some(0.7, ("TEAM.md", "", "CLAUDE.md")),
            "project_root_markers": layout.some(0.5, (".git", "package.json")),
            "memories": {"use_memories": layout.chance(0.5)},
        }
        features = {"memories": layout.chance(0.8), "omit_skill_descriptions": layout.chance(0.3)}
        return dict(layout.some(share, choices.items())) | {
            "features": dict(layout.some(0.55, features.items()))
        }


CLIENT = Codex()
