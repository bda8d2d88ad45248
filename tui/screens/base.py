"""A full screen whose keys come from the table of actions."""

from notedesk.tui.actions import SYNONYMS, Action, Footer, Scope
from notedesk.tui.blocks import BLANK, Block, labelled, paragraph
from notedesk.tui.dialogs import Option
from notedesk.tui.key_queue import Step, run_step
from notedesk.tui.key_screen import MOVEMENTS, KeyScreen, Mover, move
from notedesk.tui.session import Session
from notedesk.tui.widgets.bars import Bar, KeyBar, MessageLine

SIDE_BY_SIDE_FROM = 140  # columns
_SHARED_EXPLAINED = (
    "Shared is the git repository that this tree takes updates from. Local is this machine's copy."
)


class ActionScreen(KeyScreen):
    """An action named `x` runs `do_x`, which may be a coroutine."""

    scope: Scope

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.theme = session.theme
        self.keymap = session.keymap
        self.top_bar = Bar(self.theme, self.top_bar_clicked)
        self.message = MessageLine(self.theme)
        self.key_bar = KeyBar(self.theme)

    @property
    def mover(self) -> Mover:
        raise NotImplementedError

    async def show_reading(self, *, unasked: bool) -> None:
        """The tree was read again. It is `unasked` if no key was waiting for that."""

    def show_progress(self) -> None:
        """The work in the background moved on."""

    def top_bar_clicked(self, column: int) -> None:
        pass

    def handler(self, action: str) -> Step | None:
        return getattr(self, f"do_{action}", None)

    async def press(self, key: str) -> None:
        if action := self.keymap.lookup(self.scope, key):
            await self.perform(action.name)

    async def perform(self, action: str) -> None:
        self.session.say("")
        if action in MOVEMENTS:
            move(self.mover, action)
        elif handler := self.handler(action):
            await run_step(handler)

    def is_of_use(self, action: str) -> bool:
        """Whether to show it. Its key works all the same, and says what is missing."""
        return True

    def offer(self, actions: Footer, leaving: str) -> None:
        named = [(a, self.keymap.actions[a].label) if isinstance(a, str) else a for a in actions]
        keys = [(self.keymap.key(name), label) for name, label in named if self.is_of_use(name)]
        always = [(self.keymap.key("help"), "keys"), (self.keymap.key("quit"), leaving)]
        self.key_bar.offer(keys, always)

    async def do_refresh(self) -> None:
        self.session.fetch(announce=True)

    async def do_help(self) -> None:
        blocks: list[Block] = []
        for action in self._actions():
            if action.name == "down":
                blocks += [BLANK, paragraph("Everywhere", "strong")]
            keys = " ".join(self.keymap.keys(action.name))
            blocks.append(labelled((f" {keys:13}", "key"), action.about))
        reading = self.session.reading
        if reading and reading.has_shared:
            blocks += [BLANK, paragraph(_SHARED_EXPLAINED)]
        await self.session.dialogs.show(f"Keys: {self.scope}", blocks)

    async def do_palette(self) -> None:
        options = [
            Option(
                a.about, self.keymap.key(a.name), a.name, f"{a.label}, {SYNONYMS.get(a.name, '')}"
            )
            for a in self._actions()
        ]
        if chosen := await self.session.dialogs.pick("Actions", options):
            await self.perform(chosen)

    def _actions(self) -> list[Action]:
        return [each for each in self.keymap.available(self.scope) if self.is_of_use(each.name)]
