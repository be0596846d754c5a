"""The base of the widgets that draw their own lines. Textual sends whatever is refreshed, changed or not."""

import os
import re
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from shotfind.tui.keymap import Keymap
from shotfind.tui.printable import printable
from shotfind.tui.terminal.internals import SurvivesErrors
from shotfind.tui.widgets.drawing.renderer import Renderer
from shotfind.tui.widgets.drawing.text import Span, width_of
from shotfind.tui.widgets.drawing.theme import Theme

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT_MARK = "\u200e"


def shortened(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)) + "…"[: max(width, 0)]


def shortened_path(path: Path, width: int) -> str:
    """With ~ for the home folder, and cut at the start, since a path's end says most."""
    home = os.path.expanduser("~")
    shown = "~" / path.relative_to(home) if path.is_relative_to(home) else path
    return shortened(printable(shown)[::-1], width)[::-1]


def path_spans(path: Path, width: int, theme: Theme) -> list[Span]:
    """The file's name stands out from its folders."""
    folders, slash, name = shortened_path(path, width).rpartition("/")
    return [(folders + slash, theme.faint), (name, theme.text)]


def button(action: str, *spans: Span) -> list[Span]:
    """Their styles carry the action, which `action_at` reads back from a click."""
    return [(text, style + Style.from_meta({"action": action})) for text, style in spans]


def action_at(click: events.Click) -> str:
    return str(click.style.meta.get("action", ""))


def text_line(width: int, background: Style, left: list[Span], right: list[Span] | None = None) -> Strip:
    """Plain text, never markup. If both sides do not fit, the left is cut."""
    tail = [Segment(*span) for span in right or () if span[0]]
    room = width - sum(segment.cell_length for segment in tail)
    head = []
    for text, style in left:
        if fitted := shortened(text, room):
            head.append(Segment(fitted, style))
            room -= cell_len(fitted)
    if any(_RIGHT_TO_LEFT.search(segment.text) for segment in head):
        # Or a terminal that reorders Arabic and Hebrew would take the digits and the picture that follow along.
        head[-1] = Segment(head[-1].text + _LEFT_TO_RIGHT_MARK, head[-1].style)
    filler = [Segment(" " * room, background)] if room > 0 else []
    return Strip([*head, *filler, *tail]).crop(0, width)


def centered_line(width: int, background: Style, spans: list[Span]) -> Strip:
    return text_line(width, background, [(" " * ((width - width_of(spans)) // 2), background), *spans])


class Ui(NamedTuple):
    """What widgets and screens draw with."""

    theme: Theme
    keymap: Keymap
    renderer: Renderer


class Panel(SurvivesErrors, Widget):
    """A plain container for other widgets, which takes the focus without repainting all that it covers."""

    ALLOW_SELECT = False
    BLANK = True

    def on_focus(self, event: events.Focus) -> None:
        event.prevent_default()

    def on_blur(self, event: events.Blur) -> None:
        event.prevent_default()


class Lines(Panel):
    """Implement `draw`, and call `redraw` after a change: only the lines that differ are sent."""

    def __init__(self, ui: Ui) -> None:
        super().__init__()
        self.ui = ui
        self.lines: list[Strip] = []
        self._drawn_size = Size()

    def draw(self, width: int, height: int) -> list[Strip]:
        raise NotImplementedError

    def redraw(self) -> None:
        if not self._drawn_size:
            return
        width, height = self._drawn_size
        before, self.lines = self.lines, self.draw(width, height)
        pairs = enumerate(zip_longest(before, self.lines))
        if changed := [Region(0, y, width, 1) for y, (old, new) in pairs if old is not new and old != new]:
            self.refresh(*changed)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Bypasses Textual's styling of every cell, which costs more than drawing the picture did."""
        if self._drawn_size != self.outer_size:
            self._drawn_size = self.outer_size
            self.lines = self.draw(*self.outer_size) if self.outer_size else []
        background = self.ui.theme.text
        blank = Strip.blank(crop.width, background)
        lines = self.lines
        return [_cropped(lines[y], crop, background) if 0 <= y < len(lines) else blank for y in crop.line_range]


def _cropped(line: Strip, crop: Region, background: Style) -> Strip:
    whole = (crop.x, crop.right) == (0, line.cell_length)
    return line if whole else line.crop_extend(crop.x, crop.right, background)
