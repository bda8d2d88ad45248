"""Claude Code."""

import json
import re

from clients.client import Client
from clients.headers import header
from notedesk.core.notes.agents.claude import project_name

IMPORTS = (
    *("@{}", "@{}", "@./{}", "See @{}.", "(see @{})", "(@{})", "**@{}**", "_@{}_", "[@{}](x)"),
    *("- @{}", "> @{}", "# @{}", "- a\n  - @{}#part", "| a |\n|---|\n| @{} |", "`@{}`", "    @{}"),
    *("```\n@{}\n```", "<!-- @{} -->", "<!-- c --> @{}", "a <!-- @{} --> b", "a@{}", '"@{}"'),
    *("<details>\n@{}\n</details>", "<details>\n\n@{}\n\n</details>", "<rules>\n@{}\n</rules>"),
    *("a <b>@{}</b>", "@{}<br>", "`x`@{}", "@{}'s", "@{}, then", "see:@{}", "\\@{}", "~~@{}~~"),
)
IMPORTED = ("{}.md",) * 6 + (
    "{}",
    "{}.txt",
    "{}.py",
    "{}.mdc",
    "{}.mdx",
    "a b{}.md",
    "a_{}_b.md",
    "é{}.md",
)
PATHS = (
    *(
        "paths: src/**",
        'paths: ["**"]',
        "paths: **",
        'paths: "**/*"',
        "paths: **/*.ts",
        "paths: []",
    ),
    *(
        "paths:",
        'paths:\n  - "src/**"',
        "paths:\n  - **/*.ts",
        "paths: lib/**, src/**",
        "globs: src/**",
    ),
    *(
        'paths: ["**", "src/**"]',
        "Paths: src/**",
        'paths: "src/*.{ts,js}"',
        "metadata:\n  paths: src/**",
    ),
)
SKILL_KEYS = (
    *(
        f"disable-model-invocation: {v}"
        for v in ("true", "True", "yes", '"true"', "1", "false", "no")
    ),
    *("user-invocable: false", *PATHS),
)
EXCLUDES = (
    *("**/CLAUDE.local.md", "**/web/CLAUDE.md", "**/rules/*.md", "**/rules/**", "**/{one,two}.md"),
    *("CLAUDE.md", "*/one.md", "**/shop/CLAUDE.md", "**/AGENTS.md", "**/docs/**", "**/tw?.md"),
)
DENIED = (
    "Agent(tester)",
    "Read(./CLAUDE.local.md)",
    "Read(docs/**)",
    "Read(./.env)",
    "Read(**/two.md)",
)
NAMES = ("deploy", "lint", "tester", "ship")  # few, so that they collide


class ClaudeCode(Client):
    name, package = "claude", "@anthropic-ai/claude-code"

    def lay_out(self, layout):
        _Home(layout).fill()

    def command(self, modules, layout, url):
        words, variables = self.program(modules, url)
        return [*words, "-p", "Go.", "--permission-mode", "manual"], variables

    def program(self, modules, url):
        return [next(modules.glob(f"{self.package}-*/claude"))], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def is_turn(self, path, request):
        return bool(request.get("tools"))

    def without_echoes(self, sent):
        return re.sub(r"cut off, starting at line .*?Keep index entries", "", sent)

    def answer(self, request, calls):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": "m", "role": "assistant", "model": request["model"], "usage": usage}
        yield {"type": "message_start", "message": message | {"content": []}}
        blocks = [
            (
                {"type": "tool_use", "id": f"call_{n}", "name": tool, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
            )
            for n, (tool, arguments) in enumerate(calls)
        ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."})]
        for index, (block, delta) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        reason = "tool_use" if calls else "end_turn"
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}


class _Home:
    def __init__(self, layout):
        self.layout, self.own = layout, layout.home / ".claude"
        if layout.chance(0.12):
            self.own = layout.home / "config"
            layout.variables["CLAUDE_CONFIG_DIR"] = str(self.own)
        path = layout.pick("shop", "work/shop", "work/my shop.v2", f"{'a' * 110}/{'b' * 110}/shop")
        has_git = layout.chance(0.85)
        self.main = self.root = layout.repository(path) if has_git else layout.home / path
        if has_git and layout.chance(0.25):
            place = layout.pick(".claude/worktrees/fix", ".worktrees/fix", "../fix")
            self.root = layout.worktree(self.main, self.main / place).resolve()
        layout.start = self.root / layout.pick("", "", "", "pkg", "pkg/api")
        self.key = self.main if has_git else layout.start
        above = (layout.home, self.main.parent, self.main, self.root, layout.start)
        self.places = list(dict.fromkeys(above))
        self.homes = list(dict.fromkeys((self.own, *(p / ".claude" for p in self.places))))

    def fill(self):
        layout = self.layout
        nested = [layout.start / "web", layout.start / "web/ui"]
        for place in (layout.start, *nested):
            file = layout.write(place / "src/a.ts", "Code.\n")
            layout.calls.append(("Read", {"file_path": str(file)}))
        for place in (*self.places, *nested):
            names = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/AGENTS.md")
            for name in (*layout.some(0.15, names), *layout.some(0.3, ["CLAUDE.md", "AGENTS.md"])):
                self.instructions(place / name)
        self.instructions(self.own / "CLAUDE.md")
        for home in layout.some(0.5, [*self.homes, nested[0] / ".claude"]):
            for name in layout.some(0.4, ("one.md", "two.md", "deep/one.md", ".old/a.md", "b.mdc")):
                # A read in the start folder matches only the rules that are rooted there.
                is_near = home in (self.own, layout.start / ".claude") and layout.chance(0.5)
                top = f"---\n{layout.pick(*PATHS)}\n---\n" if is_near else ""
                self.instructions(home / "rules" / name, top)
        for home in self.homes:
            self.skills(home)
            self.subagents(home)
        self.memories()
        self.settings()

    def instructions(self, file, top="", depth=0):
        layout = self.layout
        if file.exists() or file.is_symlink():
            return
        if layout.chance(0.1):
            store = layout.pick(layout.home / "dotfiles", layout.start / "shared")
            link, file = (
                file,
                store / f"{layout.between(0, 10**6)}.{layout.pick('md', 'md', 'mdc')}",
            )
            layout.link(link, file)
        asides = (
            "<!-- <aside> -->",
            "<!--\n<aside>\n-->",
            "Seen <!-- <text> --> too",
            "    <text>",
        )
        blocks = ["<text>", *layout.some(0.15, asides)]
        for _ in range(layout.pick(0, 0, 1, 2) if not depth else layout.chance(0.6)):
            name = layout.pick(*IMPORTED).format(layout.between(0, 10**6))
            name = layout.pick("", "", "", "docs/", "../", "~/") + name
            target = layout.home / name[2:] if name[0] == "~" else (file.parent / name).resolve()
            if target.is_relative_to(layout.home) and depth < 6:
                form = layout.pick(*IMPORTS) if layout.chance(0.5) else "@{}"
                blocks.append(form.format(name.replace(" ", "\\ ")))
                self.instructions(target, depth=depth + 1)
        if not top and layout.chance(0.1):
            top = "---\ntitle: <aside>\n---\n"
        if not depth and layout.chance(0.02):
            layout.write(file, "<text>\n", layout.pick("utf-16", "latin-1"))
            return
        layout.save(file, "" if layout.chance(0.04) else top + "\n\nAnd:\n\n".join(blocks) + "\n")

    def skills(self, home):
        layout = self.layout
        own = ("skills/<name>/SKILL.md",) * 3 + ("commands/<name>.md", "commands/git/<name>.md")
        odd = ("skills/group/<name>/SKILL.md", "skills/<name>/skill.md", "skills/.<name>/SKILL.md")
        shared = [f.format(n) for n in NAMES for f in ("skills/{}/SKILL.md", "commands/{}.md")]
        for path in (*layout.some(0.4, own), *layout.some(0.15, (*odd, *shared))):
            more = f"{layout.pick(*SKILL_KEYS)}\n" if layout.chance(0.25) else ""
            layout.save(home / path, header(layout, "skill", more) + "\n# Title\n\n<body>\n")
        if layout.chance(0.15):
            text = "---\ndescription: <description>\n---\n"
            file = layout.write(".agents/skills/<name>/SKILL.md", text)
            layout.link(home / "skills" / file.parent.name, file.parent)
        for _ in range(layout.between(20, 90) if layout.chance(0.08) else 0):
            words = layout.pick("word ", "word ", "記憶") * layout.between(5, 200)
            text = f"---\ndescription: <description> {words}\n---\n"
            layout.write(home / "skills/<name>/SKILL.md", text)

    def subagents(self, home):
        layout = self.layout
        for name in layout.some(0.25, NAMES):
            scope = layout.pick("project", "project", "local", "user", "")
            text = header(layout, name, f"memory: {scope}\n" if scope else "") + "\nYou help.\n"
            layout.save(home / "agents" / layout.pick("", "", "team/") / f"{name}.md", text)

    def memories(self):
        layout = self.layout
        holders = dict.fromkeys(
            [
                self.own / "agent-memory",
                self.root / ".claude/agent-memory",
                layout.start / ".claude/agent-memory",
                layout.start / ".claude/agent-memory-local",
            ]
        )
        for name in NAMES[:3]:
            for holder in layout.some(0.6, holders):
                self.index(holder / name, 0.1)
            task = {"description": "Help", "prompt": "Go.", "run_in_background": False}
            layout.calls.append(("Agent", task | {"subagent_type": name}))
        self.index(self.own / "projects" / project_name(str(self.key)) / "memory", 0.5)
        self.index(layout.home / "remembered", 0.1)
        self.index(self.own / "memory", 0)

    def index(self, memory, long):
        layout = self.layout
        size = layout.pick((195, 210, 10), (60, 120, 300)) if layout.chance(long) else (1, 3, 10)
        tops = (
            "---\nname: memory\n---\n",
            "\n\n",
            "<!-- One\ntwo -->\n",
            "<!-- One -->\n\n# Index\n",
        )
        top = layout.pick(*tops) if layout.chance(0.4) else ""
        layout.save(memory / "MEMORY.md", top + layout.lines(layout.between(*size[:2]), size[2]))
        layout.write(memory / "note.md", "<aside>\n")

    def settings(self):
        layout = self.layout
        names = ("settings.json", "settings.local.json")
        files = [home / name for home in self.homes for name in names]
        for file in layout.some(0.35, files):
            choices = {
                "claudeMdExcludes": layout.some(0.15, EXCLUDES),
                "autoMemoryEnabled": layout.chance(0.3),
                "autoMemoryDirectory": "~/remembered",
                "env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": layout.pick("1", "true", "0", 1)},
                "permissions": {"deny": layout.some(0.3, DENIED)},
                "skillListingBudgetFraction": layout.pick(0.003, 0.005, 0.02),
                "skillOverrides": {
                    name: layout.pick("off", "on", "name-only", "user-invocable-only")
                    for name in layout.some(0.5, NAMES)
                },
            }
            text = json.dumps(dict(layout.some(0.25, choices.items())))
            layout.save(file, f"// Mine.\n{text}" if layout.chance(0.08) else text)
        if layout.chance(0.08):
            layout.variables["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = str(layout.between(5000, 9000))
        approval = {"hasClaudeMdExternalIncludesApproved": layout.chance(0.35)}
        uses = {
            n: {"usageCount": layout.between(1, 9), "lastUsedAt": 1}
            for n in layout.some(0.5, NAMES)
        }
        state = {"projects": {str(self.key): approval}, "skillUsage": uses}
        place = layout.variables.get("CLAUDE_CONFIG_DIR", layout.home)
        layout.write(f"{place}/.claude.json", json.dumps(state))


CLIENT = ClaudeCode()
