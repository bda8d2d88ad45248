"""Headers of skills and subagents, as people and models really write them."""

DESCRIPTIONS = (
    "Use when: <description>",
    "Use when: it's <description>: now",
    "<description> ends with a colon:",
    "**Bold** <description>",
    "**Use**: <description>",
    "*<description>",
    "&anchor <description>",
    "[TODO: <description>]",
    "[Beta] <description>",
    "[<description>, two]",
    "{<description>}",
    "{{x}} <description>",
    "@alice <description>",
    "`code` <description>",
    "%percent <description>",
    "!important <description>",
    "- <description>",
    "? <description>",
    '"<description>"',
    '"A "b" <description>"',
    '"A" or <description>',
    '"<description> never closed',
    "'It's <description>'",
    '"<description> C:\\dir\\quux"',
    "<description> # a comment",
    "<description> for PR #12: soon",
    "# <aside>",
    ">\n  <description>\n  more: words",
    "|-\n  <description>\n\n  more",
    "> <description>",
    "<description>\n  wrapped",
    "Use when: <description>\n  wrapped",
    "<description>\n  wrapped: badly",
    "<description>\nunindented words",
    "<description>\\n\\n<example>\nContext: one\nuser: two\n</example>",
    "\n  <description>",
    "\n  - <description>",
    "\n  what: <description>",
    "",
    '""',
    '"  "',
    "null",
    "~",
    "123",
    "true",
    "<description> " + "long " * 400,
    "<description> café 記 🙂",
    "<description> --- and more",
    "\t<description>",
)
OTHER_KEYS = (
    "metadata: words",
    "metadata: [a, b]",
    "metadata:",
    "metadata: null",
    "metadata:\n  version: 1.0\n  tags: [a, b]",
    "metadata:\n  short-description: [a]",
    "metadata:\n\tauthor: tabbed",
    'metadata: {"a": {"b": 1}}',
    "argument-hint: [file] [line]",
    "argument-hint: <time: 7d>",
    "allowed-tools: Bash(git add:*), Read",
    "allowed-tools:\n- Read\n- Grep",
    "globs: *.py",
    "license: MIT\nlicense: BSD",
    "description: Again",
    "# a comment",
    "stray words",
    "when_to_use: Whenever",
)
NAMES = ("name: [a]", "name: 12", "name:", "name: {a: b}", f"name: {'n' * 65}", "Name: Upper", "")
FRAMES = (
    "\n---\n{}---\n",
    " ---\n{}---\n",
    "--- \n{}---  \n",
    "---\n\n{}\n---\n",
    "---\n{}",
    "---\n{}...\n",
    "----\n{}----\n",
    "---\n{}----\n",
    "<!-- Made by a tool. -->\n---\n{}---\n",
    "# Title\n\n---\n{}---\n",
    "---\n---\n",
    "",
)


def header(layout, name, more=""):
    """Mostly plain. Each of its parts may be awkward, and now and then two are."""
    named = f"{layout.pick(*NAMES)}\n" if layout.chance(0.1) else f"name: {name}\n"
    described = layout.pick(*DESCRIPTIONS) if layout.chance(0.35) else "<description>"
    key = "Description" if layout.chance(0.03) else "description"
    other = f"{layout.pick(*OTHER_KEYS)}\n" if layout.chance(0.25) else ""
    if other.startswith("description"):  # of two, at most the last counts
        described, other = "First", "description: <description>\n"
    frame = layout.pick(*FRAMES) if layout.chance(0.12) else "---\n{}---\n"
    return frame.format(f"{named}{key}: {described}\n{other}{more}")
