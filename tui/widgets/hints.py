"""The footer: the main keys of the pane, page or dialog that has the focus."""

from textual import events
from textual.strip import Strip

from shotfind.tui.keymap import action_of
from shotfind.tui.keys import KEYSETS, SCOPES, Key
from shotfind.tui.widgets.drawing.text import Span, width_of
from shotfind.tui.widgets.lines import Lines, Ui, action_at, button, text_line

_LEADING = ("text", "back", "finish")  # the keys that go back come first, so that they always fit
_MAIN = ("pause", "mark", "play", "basket", "export", "sketch", "more_like_this", "undo")  # these follow, in this order


class Hints(Lines):
    DEFAULT_CSS = "Hints { dock: bottom; height: 1; }"
    practising = False
    promoted: tuple[str, ...] = ()  # the ids of keys that matter more just now

    def __init__(self, ui: Ui, keyset: str) -> None:
        super().__init__(ui)
        self._keyset, self._reworded = keyset, dict[str, str]()

    def show(self, keyset: str) -> None:
        self._keyset = keyset
        self.redraw()

    def reword(self, **hints: str) -> None:
        """Other hints for some keys, by id, until the next call. An empty one hides its key."""
        if hints != self._reworded:
            self._reworded = hints
            self.redraw()

    def _hint(self, key: Key) -> str:
        return self._reworded.get(key.id, key.hint)

    def _spans(self, scope: str, key: Key) -> list[Span]:
        theme, name = self.ui.theme, self.ui.keymap.first(key.id)
        return button(action_of(scope, key), (f" {name} ", theme.accent), (f"{self._hint(key)} ", theme.faint))

    def draw(self, width: int, height: int) -> list[Strip]:
        """Help and quit are always there; the others follow for as long as they fit."""
        scopes = [scope for scope in KEYSETS[self._keyset] if scope != "practice" or self.practising]
        hinted = [(scope, key) for scope in scopes for key in SCOPES[scope].keys if self._hint(key)]
        sides: tuple[list[Span], list[Span]] = ([], [])
        room = width
        order = [*self.promoted, *_MAIN]
        hinted.sort(key=lambda pair: order.index(pair[1].id) if pair[1].id in order else len(order))
        hinted.sort(key=lambda pair: (pair[0] != "app", pair[0] != "practice", pair[1].id not in _LEADING))
        for scope, key in hinted:
            spans = self._spans(scope, key)
            if (length := width_of(spans)) > room:
                break
            room -= length
            sides[scope == "app"].extend(spans)
        return [text_line(width, self.ui.theme.text, *sides)]

    async def on_click(self, event: events.Click) -> None:
        if action := action_at(event):
            await (self.screen.focused or self.screen).run_action(action)
