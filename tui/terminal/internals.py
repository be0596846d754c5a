"""Every use of a private name of Textual or Rich. A test says which of them an upgrade has taken away.

Importing this file does not import Textual, since the commands print pictures without it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rich.color import Color, ColorSystem
from rich.style import Style

from shotfind.tui.terminal.palette import NUMBERED, rich_color

if TYPE_CHECKING:
    from textual.app import App
    from textual.binding import Binding
    from textual.message import Message
    from textual.message_pump import MessagePump as _Pump
    from textual.screen import Screen
    from textual.strip import Strip
    from textual.widget import Widget

    _App = App[None]
else:
    _Pump = _App = object


class SurvivesErrors(_Pump):
    """A first base for a widget or a screen. Textual would stop its message loop after an error in a handler."""

    async def _dispatch_message(self, message: Message) -> None:
        try:
            await super()._dispatch_message(message)
        except Exception as error:
            self.app._handle_exception(error)


class ReportsErrors(SurvivesErrors):
    """A first base for the app. Textual would exit after an error in a handler, a callback, a timer or a worker."""

    def report(self, error: Exception) -> None:
        raise NotImplementedError

    def _handle_exception(self, error: Exception) -> None:
        self.report(error)


class Written(NamedTuple):
    """Cells of one line of the screen, from column `x` up to `end`."""

    x: int
    y: int
    end: int
    strip: Strip


class WatchesOutput(_App):
    """A base for the app. Textual tells nobody which cells it writes."""

    watcher: Callable[[Sequence[Written], bool], None] | None = None  # also hears if they are the whole screen

    def _display(self, screen: Screen[Any], renderable: Any) -> None:
        from textual._compositor import ChopsUpdate, LayoutUpdate
        from textual.strip import Strip

        if self.watcher and not self._batch_count and isinstance(renderable, LayoutUpdate):
            region, lines = renderable.region, map(Strip.join, renderable.strips)
            self.watcher([Written(region.x, y, region.right, line) for y, line in enumerate(lines, region.y)], True)
        elif self.watcher and not self._batch_count and isinstance(renderable, ChopsUpdate):
            written = [  # as in its `render_segments`, which writes each chop from its start
                Written(x, y, min(end, right), strip if end <= right else strip.crop(0, right - x))
                for y, left, right in renderable.spans
                for end, (x, strip) in zip(renderable.chop_ends[y], renderable.chops[y].items(), strict=False)
                if strip is not None and x < right and left < end
            ]
            self.watcher(written, False)
        super()._display(screen, renderable)


def write_raw(app: App[Any], codes: str) -> None:
    if app._driver is not None:
        app._driver.write(codes)


def has_unwritten_output(app: App[Any]) -> bool:
    writer = getattr(app._driver, "_writer_thread", None)  # the headless driver has none
    return writer is not None and not writer._queue.empty()


def set_local_clipboard(app: App[Any], text: str) -> None:
    """What ctrl+v pastes. The public way fails on a file name that is not UTF-8."""
    app._clipboard = text


def own_bindings(widget: Widget, key: str) -> list[Binding]:
    return widget._bindings.key_to_bindings.get(key, [])


def parse_keys(typed: str) -> Iterable[Message]:
    from textual._xterm_parser import XTermParser

    return XTermParser().feed(typed)


class CellStyle(Style):
    """Two colours, with the escape code that Rich would work out. Its Color objects are made on demand."""

    __slots__ = ("_ink", "_paper")
    _link = _meta = None
    _link_id = ""
    _attributes = _set_attributes = 0
    _null = False

    def __init__(self, escape_code: str, ink: int, paper: int) -> None:
        self._ansi, self._ink, self._paper = escape_code, ink, paper
        self._hash = hash(escape_code)
        self._style_definition = None

    @property
    def color(self) -> Color | None:
        return None if self._ink == self._paper else rich_color(self._ink)

    @property
    def bgcolor(self) -> Color:
        return rich_color(self._paper)

    _color, _bgcolor = color, bgcolor


class TaggedStyle(CellStyle):
    """Looks like another, but is equal to it no longer, so that a line with a new tag is always written."""

    __slots__ = ("tag",)

    def __init__(self, style: Any, tag: Any) -> None:
        super().__init__(style._ansi, style._ink, style._paper)
        self.tag, self._hash = tag, hash((style, tag))


class PlaceholderStyle(Style):
    """The colour that names a kitty picture. Unlike Rich's own styles, it can be weakly referenced."""

    def __init__(self, image: int, paper: Style) -> None:
        super().__init__(color=rich_color(NUMBERED + (image & 255)), bgcolor=paper.bgcolor)
        self.image = image
        self._hash = hash((image, paper))  # Textual's caches must not swap it for another of its colour
        self._make_ansi_codes(ColorSystem.TRUECOLOR)  # or Textual's largest cache would keep it alive
