"""The footer: the main keys of the place that has the focus."""

from textual import events
from textual.strip import Strip

from shotfind.tui.keymap import action_of
from shotfind.tui.keys import PLACES, SCOPES, Key
from shotfind.tui.widgets.lines import Lines, Span, text_line

_LEADING = ("text", "undo", "back")  # the ways back come first, so that they always fit


class Hints(Lines):
    DEFAULT_CSS = "Hints { dock: bottom; height: 1; }"
    practising = False

    def __init__(self, place: str) -> None:
        super().__init__()
        self._place = place
        self._actions: list[str] = []  # by column

    def show(self, place: str) -> None:
        self._place = place
        self.redraw()

    def _spans(self, key: Key) -> list[Span]:
        inks = self.app.inks
        return [(f" {self.app.keymap.first(key.id)} ", inks.accent), (f"{key.hint} ", inks.faint)]

    def draw(self, width: int, height: int) -> list[Strip]:
        """Help and quit are always there; the others follow for as long as they fit."""
        scopes = [scope for scope in PLACES[self._place] if scope != "practice" or self.practising]
        hinted = [(scope, key) for scope in scopes for key in SCOPES[scope].keys if key.hint]
        sides: tuple[list[Span], list[Span]] = ([], [])
        actions: tuple[list[str], list[str]] = ([], [])
        room = width
        hinted.sort(key=lambda pair: (pair[0] != "app", pair[0] != "practice", pair[1].id not in _LEADING))
        for scope, key in hinted:
            spans = self._spans(key)
            if (length := sum(len(text) for text, _ in spans)) > room:
                break
            room -= length
            sides[scope == "app"].extend(spans)
            actions[scope == "app"].extend([action_of(scope, key)] * length)
        self._actions = [*actions[0], *[""] * room, *actions[1]]
        return [text_line(width, self.app.inks.text, *sides)]

    async def on_click(self, event: events.Click) -> None:
        if 0 <= event.x < len(self._actions) and self._actions[event.x]:
            await self.app.run_action(self._actions[event.x], self.screen.focused or self.screen)
