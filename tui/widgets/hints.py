"""The footer: the main keys of the pane, page or dialog that has the focus."""

from collections.abc import Mapping

from textual import events
from textual.strip import Strip

from shotfind.tui.keymap import action_of
from shotfind.tui.keys import KEYSETS, SCOPES, Key
from shotfind.tui.widgets.drawing.text import Span
from shotfind.tui.widgets.lines import Lines, Ui, text_line

_LEADING = ("text", "back", "finish")  # the keys that go back come first, so that they always fit
_MAIN = ("pause", "mark", "play", "basket", "export", "sketch", "more_like_this", "undo")  # these follow, in this order


class Hints(Lines):
    DEFAULT_CSS = "Hints { dock: bottom; height: 1; }"
    practising = False
    promoted: tuple[str, ...] = ()  # the ids of keys that matter more just now

    def __init__(self, ui: Ui, keyset: str, reworded: Mapping[str, str] = {}) -> None:
        """`reworded` has other hints for some keys, by id."""
        super().__init__(ui)
        self._keyset, self._reworded = keyset, reworded
        self._actions: list[str] = []  # by column

    def show(self, keyset: str) -> None:
        self._keyset = keyset
        self.redraw()

    def _spans(self, key: Key) -> list[Span]:
        theme, hint = self.ui.theme, self._reworded.get(key.id, key.hint)
        return [(f" {self.ui.keymap.first(key.id)} ", theme.accent), (f"{hint} ", theme.faint)]

    def draw(self, width: int, height: int) -> list[Strip]:
        """Help and quit are always there; the others follow for as long as they fit."""
        scopes = [scope for scope in KEYSETS[self._keyset] if scope != "practice" or self.practising]
        hinted = [(scope, key) for scope in scopes for key in SCOPES[scope].keys if key.hint]
        sides: tuple[list[Span], list[Span]] = ([], [])
        actions: tuple[list[str], list[str]] = ([], [])
        room = width
        order = [*self.promoted, *_MAIN]
        hinted.sort(key=lambda pair: order.index(pair[1].id) if pair[1].id in order else len(order))
        hinted.sort(key=lambda pair: (pair[0] != "app", pair[0] != "practice", pair[1].id not in _LEADING))
        for scope, key in hinted:
            spans = self._spans(key)
            if (length := sum(len(text) for text, _ in spans)) > room:
                break
            room -= length
            sides[scope == "app"].extend(spans)
            actions[scope == "app"].extend([action_of(scope, key)] * length)
        self._actions = [*actions[0], *[""] * room, *actions[1]]
        return [text_line(width, self.ui.theme.text, *sides)]

    async def on_click(self, event: events.Click) -> None:
        if 0 <= event.x < len(self._actions) and self._actions[event.x]:
            await (self.screen.focused or self.screen).run_action(self._actions[event.x])
