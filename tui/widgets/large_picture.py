"""One picture, as large and as sharp as the terminal allows."""

import asyncio
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from rich.style import Style
from textual.errors import NoWidget
from textual.filter import LineFilter
from textual.geometry import Offset, Region, Size
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget
from textual.worker import WorkType

from shotfind.engine import Pixels, Thing
from shotfind.tui.terminal.graphics import sixel
from shotfind.tui.terminal.graphics.painter import Painter
from shotfind.tui.terminal.graphics.sixel_writer import Slice
from shotfind.tui.terminal.internals import SurvivesErrors, has_unwritten_output
from shotfind.tui.widgets.drawing.outlines import WHITE, Outline, dimmed, in_cells, in_pixels, lettered
from shotfind.tui.widgets.drawing.theme import colored
from shotfind.tui.widgets.labels import label, label_regions, overlay, overlay_cells

# Seconds for which a picture must stay before its pixels are sent. Block glyphs stand in until then.
AT_ONCE, SIXEL_REST, SLOW_LINK_REST = 0.005, 0.12, 0.4


@dataclass(eq=False)
class _View:
    """A picture at one size, and the forms of it that have been made so far."""

    picture: Pixels
    outlines: tuple[Outline, ...]
    size: Size
    margin: Style
    room: tuple[int, int]  # the cells that the picture may take
    strips: list[Strip] | None = None
    placed: bool = False  # the strips are kitty's placeholders
    sixel: tuple[Region, list[Slice]] | None = None


def _labels(outlines: Sequence[Outline], area: Region) -> list[tuple[Strip, Region]]:
    """Words stand on the top of their outlines, and give way to the colours' marks."""
    marks = [Thing(*outline.center, "✓") for outline in outlines if outline.color]
    words = [Thing(outline.center[0], outline.box[1], outline.text) for outline in outlines if outline.text]
    placed = zip(words, label_regions([*marks, *words], area)[len(marks) :], strict=True)
    return [(label(word.text, region.width, colored(None, WHITE)), region) for word, region in placed]


def _labelled(lines: list[Strip], outlines: Sequence[Outline], area: Region) -> list[Strip]:
    for strip, region in _labels(outlines, area):
        overlay(lines, *region.offset, strip)
    return lines


class LargePicture(SurvivesErrors, Widget):
    def __init__(self, painter: Painter) -> None:
        super().__init__()
        self.key: Hashable = None
        self.picture: Pixels | None = None
        self.outlines: tuple[Outline, ...] = ()
        self._painter = painter
        self._view: _View | None = None
        self._painted_ahead: _View | None = None
        self._rest_timer: Timer | None = None
        self._sent: list[Offset] = []  # the corners of the sixel slices on screen
        terminal = painter.terminal
        self._rest = SIXEL_REST if terminal.graphics == "sixel" else AT_ONCE
        if terminal.slow_link:
            self._rest = SLOW_LINK_REST

    def show(self, key: Hashable, picture: Pixels | None) -> None:
        if picture is None or self.picture is None or key != self.key or not np.array_equal(picture, self.picture):
            self.key, self.picture = key, picture
            self.refresh()

    def outline(self, outlines: tuple[Outline, ...]) -> None:
        if outlines != self.outlines:
            self.outlines = outlines
            self.refresh()

    @property
    def area(self) -> Region:
        """The cells of the screen that the picture fills."""
        view = self._current_view()
        return self._filled(view).translate(self.content_region.offset) if view else Region()

    def _filled(self, view: _View) -> Region:
        height, width, _ = view.picture.shape
        columns, rows = self._painter.terminal.fit((width, height), *view.room)
        return Region((view.size.width - columns) // 2, (view.size.height - rows) // 2, columns, rows)

    def paint_ahead(self, picture: Pixels, outlines: tuple[Outline, ...] = ()) -> None:
        """Call this from a thread before `show`, so that the app's thread need not fit the glyphs."""
        if (shown := self._view) and shown.picture is not picture and not self._skips_blocks:
            view = _View(picture, outlines, shown.size, shown.margin, shown.room)
            view.strips = self._blocks(view)
            self._painted_ahead = view

    def _blocks(self, view: _View) -> list[Strip]:
        area = self._filled(view)
        lines = self._painter.blocks(dimmed(view.picture, view.outlines), *view.size, view.margin, view.room)
        overlay_cells(lines, area.offset, in_cells(view.picture, view.outlines, *area.size))
        return _labelled(lines, view.outlines, area)

    def _placeholders(self, view: _View) -> list[Strip]:
        lines = self._painter.placeholders(self._pixels(view), *view.size, view.margin)
        return _labelled(lines, view.outlines, self._filled(view))

    def _pixels(self, view: _View) -> Pixels:
        return in_pixels(view.picture, view.outlines, self._filled(view).width)

    def _slices(self, view: _View, cells: Size) -> list[Slice]:
        labels = [(strip.text, region) for strip, region in _labels(view.outlines, cells.region)]
        return self._painter.sixel.slices(lettered(self._pixels(view), labels, cells), *cells)

    @property
    def _skips_blocks(self) -> bool:
        return self._rest == AT_ONCE and self._painter.terminal.graphics == "kitty"

    def on_mount(self) -> None:
        self.app.screen_change_signal.subscribe(self, lambda _: self._erase_sixel(), immediate=True)

    def on_unmount(self) -> None:
        self.picture = self._view = self._painted_ahead = None
        self.refresh()  # empties Textual's copy of the cells, which one of its global caches would keep

    def on_hide(self) -> None:
        self._erase_sixel()

    def get_line_filters(self) -> Sequence[LineFilter]:
        """A picture's colours are final, and filtering them costs more than drawing them."""
        return () if self.picture is not None and not self.app.no_color else super().get_line_filters()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual calls this whenever it may write over our cells, which erases a sixel picture."""
        view = self._current_view()
        if view is not self._view:
            self._erase_sixel(repaint=False)
        elif self._is_kept and not self._is_uncovered(self.area):
            self._erase_sixel()
        self._view = view
        graphics = self._painter.terminal.graphics
        if view and (graphics == "sixel" or (graphics == "kitty" and not view.placed)):
            self._wait_for_rest()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        view = self._view
        if view is None:
            return Strip.blank(self.size.width, self.rich_style)
        if view.strips is None:
            view.strips = self._blocks(view)
        return view.strips[y]

    def _current_view(self) -> _View | None:
        if self.picture is None or not self.size:
            return None
        old, new = self._view, _View(self.picture, self.outlines, self.size, self.rich_style, self._room())
        if old is None or (old.size, old.margin) != (new.size, new.margin):
            return new
        for made in (old, self._painted_ahead):
            if made and made.picture is new.picture and (made.outlines, made.size) == (new.outlines, new.size):
                return made
        if self._skips_blocks:
            new.strips = old.strips  # for a few milliseconds, which beats a flash of blocks
        return new

    def _wait_for_rest(self) -> None:
        if self._rest_timer:
            self._rest_timer.stop()
        self._rest_timer = self.set_timer(self._rest, self._send_pixels)

    async def _send_pixels(self) -> None:
        view = self._view
        if view is None or view.placed:
            return
        if has_unwritten_output(self.app):
            self._wait_for_rest()
        elif self._painter.terminal.graphics == "kitty":
            await self._send_kitty(view)
        else:
            send: WorkType[None] = partial(self._send_sixel, view)
            self.run_worker(send, exclusive=True)  # it may wait long for the link

    async def _send_kitty(self, view: _View) -> None:
        strips = await asyncio.to_thread(self._placeholders, view)
        current = self._view
        # In a film the next frame may be here already, and this one is still newer than the one on show.
        if current and current.size == view.size and (current is view or self._rest == AT_ONCE):
            current.strips, view.placed = strips, True
            self.refresh()

    async def _send_sixel(self, view: _View) -> None:
        writer, area, timer = self._painter.sixel, self.area, self._rest_timer

        def is_wanted() -> bool:
            return timer is self._rest_timer and view.picture is self.picture and self._is_uncovered(area)

        if not area or not is_wanted():
            return
        if view.sixel is None or view.sixel[0] != area:
            view.sixel = area, await asyncio.to_thread(self._slices, view, area.size)
        self._erase_sixel(repaint=False)
        await writer.send(view.sixel[1], area.offset, is_wanted, self._sent)

    def _erase_sixel(self, repaint: bool = True) -> None:
        if self._is_kept:
            self._painter.sixel.erase(self._sent)
            if repaint:
                self.app.screen.refresh()
        self._sent.clear()

    @property
    def _is_kept(self) -> bool:
        return bool(self._sent) and self._painter.terminal.keeps_sixel

    def _room(self) -> tuple[int, int]:
        """The cells that the picture may take. Sixel has a largest size, and scrolls if on the last line."""
        terminal, (columns, rows) = self._painter.terminal, self.size
        if terminal.graphics != "sixel":
            return columns, rows
        if self.content_region.bottom >= self.screen.size.height:
            rows -= 1
        return sixel.room(columns, rows, terminal)

    def _is_uncovered(self, area: Region) -> bool:
        """Not under another screen, a toast or a tooltip, nor scrolled away."""
        columns = (*range(area.x, area.right, 3), area.right - 1)
        try:
            return self.screen is self.app.screen and all(
                self.screen.get_widget_at(x, y)[0] is self for x in columns for y in area.line_range
            )
        except NoWidget:
            return False
