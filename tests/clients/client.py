"""What the comparison needs to know of a real agent."""


class Client:
    name: str  # as typed after --agent; that agent's `verified` is the version to install
    package: str  # on npm

    def lay_out(self, layout):
        """Write files at random, and choose `layout.start`."""
        raise NotImplementedError

    def command(self, modules, layout, url):
        """The words and the variables that run one turn against the model at `url`."""
        raise NotImplementedError

    def is_turn(self, path, request):
        """Whether a request is part of the conversation, and not a side errand such as a title."""
        raise NotImplementedError

    def without_echoes(self, sent):
        """What it sent, as JSON, less any notice that quotes what it has left out."""
        return sent

    def answer(self, request, calls):
        """The server-sent events that make these tool calls, or with none end the turn."""
        raise NotImplementedError
