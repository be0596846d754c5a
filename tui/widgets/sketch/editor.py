"""The sketch editor, by keyboard and by mouse: a title, the canvas, and the palette."""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import Input

from shotfind.engine import Color, Point, Step
from shotfind.tui.keymap import bindings
from shotfind.tui.state.query.palette import PALETTE, SHADES, Shade
from shotfind.tui.state.query.sketch import Sketch, Stroke, layers_of
from shotfind.tui.widgets.drawing.canvas import point_in
from shotfind.tui.widgets.drawing.text import Span
from shotfind.tui.widgets.drawing.theme import colored
from shotfind.tui.widgets.labels import label_regions
from shotfind.tui.widgets.lines import Lines, Ui, action_at, button, text_line
from shotfind.tui.widgets.sketch.palette_bar import PaletteBar
from shotfind.tui.widgets.sketch.sheet import sheet
from shotfind.tui.widgets.sketch.word_box import WordBox

_LEFT_BUTTON, _RIGHT_BUTTON = 1, 3


class SketchCanvas(Lines, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = bindings("sketch", "query", "practice")

    def __init__(self, ui: Ui, on_edit: Callable[[Sketch, Hashable], None]) -> None:
        """`on_edit` is called at once, and not by message, so that an undo key just behind finds the edit."""
        super().__init__(ui)
        self.sketch = Sketch()
        self.palette = PaletteBar(ui, self._picked)
        self.word_box = WordBox(self._typed, lambda: self.edit(self.sketch.release()))
        self._on_edit = on_edit
        self._title, self._folded_title = "Sketch", ""
        self._gesture = 0  # edits with one number are undone together
        self._presses: deque[tuple[Sketch, int]] = deque(maxlen=2)  # the sketch before each, and its gesture

    def compose(self) -> ComposeResult:
        yield self.word_box
        yield self.palette

    def on_resize(self) -> None:
        self.palette.fit(self.size, self.region.right)

    def show(self, step: Step, title: str) -> None:
        if (layers_of(step), title) != (self.sketch.layers, self._title):
            self._title = title
            self._set(replace(self.sketch.release(), **layers_of(step)))

    def set_folded_title(self, title: str) -> None:
        """The title of the pane that takes the canvas's room while the sketch is folded."""
        if title != self._folded_title:
            self._folded_title = title
            self.redraw()

    def follow_focus(self) -> None:
        self.palette.display = self.screen.focused is self
        if self.screen.focused is not self.word_box:
            self._set(self.sketch.release())

    def edit(self, sketch: Sketch, same_gesture: bool = False) -> None:
        before = self.sketch
        self._gesture += not same_gesture
        self._set(sketch)
        if sketch.layers != before.layers:
            self._on_edit(sketch, (self, self._gesture))

    def _set(self, sketch: Sketch) -> None:
        self.sketch = sketch
        if sketch.writing and not self.word_box.display:
            self.word_box.open(sketch.things[-1].text)
        elif self.word_box.display and not sketch.writing:
            self.word_box.display = False
            if self.screen.focused is self.word_box:
                self.screen.set_focus(self, scroll_visible=False)
        self.redraw()

    def _typed(self, text: str) -> None:
        if self.sketch.writing:
            self.edit(self.sketch.write(text), same_gesture=True)

    def _picked(self, color: Color) -> None:
        sketch = self.sketch
        self.edit(replace(sketch, color=color) if sketch.under_pen("centroids") is None else sketch.paint(color))

    def draw(self, width: int, height: int) -> list[Strip]:
        theme, active = self.ui.theme, self.screen.focused in (self, self.word_box)
        if height == 1:
            key = self.ui.keymap.first("text_to_sketch" if isinstance(self.screen.focused, Input) else "sketch")
            hint = (f" {key} to sketch ", colored(None, theme.paper))
            return [text_line(width, theme.text, [(self._folded_title, theme.faint)], [hint])]
        title = [(self._title, theme.accent if active else theme.faint)]
        lines = sheet(self.ui, self.sketch, width, max(height - 2, 1), with_pen=active)
        return [text_line(width, theme.text, title, self._advice() if active else []), *lines]

    def _advice(self) -> list[Span]:
        """What can be done at the pen."""
        sketch, theme = self.sketch, self.ui.theme
        if sketch.busy:
            doing = "move to draw" if sketch.stroke else "what is here?" if sketch.writing else "move it, then drop"
            return [(f" {doing}", theme.faint)]
        keys = [("write", "write a word" if sketch.under_pen("things") is None else "edit", "write")]
        if sketch.under_pen("centroids") is not None:
            keys = [(shade, shade.removesuffix("er"), f"shade('{shade}')") for shade in SHADES]
        spans = []
        for id, word, action in keys:
            spans += button(action, (f" {self.ui.keymap.first(id)}", theme.accent), (f" {word}", theme.faint))
        return spans

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.sketch.writing

    def action_move(self, columns: int, rows: int) -> None:
        self.edit(self.sketch.step(columns, rows), same_gesture=True)

    def action_jump(self, zone: int) -> None:
        self.edit(self.sketch.jump(zone), same_gesture=True)

    def action_paint(self, index: int) -> None:
        self.edit(self.sketch.paint(PALETTE[index].color))

    def action_shade(self, shade: Shade) -> None:
        self.edit(self.sketch.shade(shade))

    def action_write(self) -> None:
        self.edit(self.sketch.start_writing())

    def action_take(self) -> None:
        if self.sketch.busy:
            self.edit(self.sketch.release())
        else:
            taken = self.sketch.take()
            self.edit(taken if taken.held else self.sketch.paint(self.sketch.color))

    def action_take_copy(self) -> None:
        self.edit(self.sketch.take_copy())

    def action_stroke(self, stroke: Stroke) -> None:
        self.edit(self.sketch.release() if self.sketch.stroke == stroke else self.sketch.start(stroke))

    def action_erase(self) -> None:
        self.edit(self.sketch.erase())

    def action_clear_sketch(self) -> None:
        self.edit(self.sketch.clear())

    async def action_finish(self) -> None:
        if self.sketch.busy:
            self.edit(self.sketch.release())
        else:
            await self.run_action("screen.go('results')")

    @property
    def _area(self) -> Region:
        """The canvas's cells on the screen, between the title and the palette."""
        return Region(self.region.x, self.region.y + 1, max(self.size.width, 1), max(self.size.height - 2, 1))

    def _under_mouse(self, event: events.MouseEvent) -> Sketch:
        """The sketch with the pen there. A word is hit anywhere along its length."""
        sketch = self.sketch.release()
        regions = zip(sketch.things, label_regions(sketch.things, self._area), strict=True)
        words: list[Point] = [(thing.x, thing.y) for thing, region in regions if region.contains(*event.screen_offset)]
        return sketch.move_to(words[-1] if words else point_in(self._area, event.screen_offset))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """The left button is for centroids and moving, the right one for edges (thesis §6.4.1)."""
        if self._area.contains(*event.screen_offset):
            self._presses.append((self.sketch.release(), self._gesture + 1))
            self.edit(self._pressed(self._under_mouse(event), event))
            self.capture_mouse()
        else:
            self._presses.clear()

    def _pressed(self, sketch: Sketch, event: events.MouseDown) -> Sketch:
        if event.button == _RIGHT_BUTTON:
            return sketch.start("straight" if event.ctrl else "freehand")
        if event.button != _LEFT_BUTTON:
            return sketch.erase()
        taken = sketch.take_copy() if event.ctrl else sketch.take()
        return taken if taken.held else sketch.paint(sketch.color).take("centroids")

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self.edit(self.sketch.move_to(point_in(self._area, event.screen_offset)), same_gesture=True)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self.app.mouse_captured is self:
            self.release_mouse()
            clicked_right = len(self.sketch.drawn) == 1
            self.edit(self.sketch.erase() if clicked_right else self.sketch.release())

    async def on_click(self, event: events.Click) -> None:
        """A double click writes, in place of the colour that its first click painted."""
        if event.widget is not self:
            return
        if action := action_at(event):
            await self.run_action(action)
        elif (event.chain, event.button) == (2, _LEFT_BUTTON) and len(self._presses) == 2:
            before, self._gesture = self._presses[0]
            self.edit(before.move_to(self.sketch.pen).start_writing(), same_gesture=True)
