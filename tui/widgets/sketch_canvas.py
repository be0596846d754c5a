"""The sketch editor, by keyboard and by mouse: a title, the canvas, and the palette."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.binding import BindingType
from textual.strip import Strip
from textual.widgets import Input

from shotfind.engine import Point, Step
from shotfind.tui.keymap import bindings
from shotfind.tui.state.query.palette import PALETTE
from shotfind.tui.state.query.sketch import Sketch, Stroke
from shotfind.tui.widgets.drawing.canvas import Canvas
from shotfind.tui.widgets.drawing.theme import colored
from shotfind.tui.widgets.lines import Lines, Ui, text_line

_LEFT_BUTTON, _RIGHT_BUTTON = 1, 3
_FAINT = (128, 128, 128)


class SketchCanvas(Lines, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = bindings("sketch", "query", "practice")

    def __init__(self, ui: Ui, on_edit: Callable[[Sketch, Hashable], None]) -> None:
        """`on_edit` is called at once, and not by message, so that an undo key just behind finds the edit."""
        super().__init__(ui)
        self.sketch = Sketch()
        self._on_edit = on_edit
        self._title, self._folded_title = "Sketch", ""
        self._gesture = 0  # edits with one number are undone together

    def show(self, step: Step, title: str) -> None:
        if (step.centroids, step.edges, title) != (self.sketch.centroids, self.sketch.edges, self._title):
            self.sketch = replace(self.sketch.release(), centroids=step.centroids, edges=step.edges)
            self._title = title
            self.redraw()

    def set_folded_title(self, title: str) -> None:
        """The title of the pane that takes the canvas's room while the sketch is folded."""
        if title != self._folded_title:
            self._folded_title = title
            self.redraw()

    def edit(self, sketch: Sketch, same_gesture: bool = False) -> None:
        before, self.sketch = self.sketch, sketch
        self._gesture += not same_gesture
        if (sketch.centroids, sketch.edges) != (before.centroids, before.edges):
            self._on_edit(sketch, (self, self._gesture))
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        theme, sketch, active = self.ui.theme, self.sketch, self.screen.focused is self
        if height == 1:
            key = self.ui.keymap.first("text_to_sketch" if isinstance(self.screen.focused, Input) else "sketch")
            hint = (f" {key} to sketch ", colored(None, theme.paper))
            return [text_line(width, theme.text, [(self._folded_title, theme.faint)], [hint])]
        canvas = Canvas(width, max(height - 2, 1), theme.paper)
        if active:
            for zone in range(1, 10):
                key = self.ui.keymap.first(f"zone_{zone}")
                canvas.write(*canvas.cell_at(Sketch().jump(zone).pen), key, _FAINT)
        canvas.centroids(sketch.centroids)
        canvas.edges(sketch.edges)
        if active:
            column, row = canvas.cell_at(sketch.pen)
            canvas.write(column - 1, row, "<+>" if sketch.held else "[+]")
        title = [(self._title, theme.accent if active else theme.faint)]
        fits = sketch.busy or len(self._title + self._state()) < width
        state = [(f" {self._state()}" if active and fits else "", theme.faint)]
        return [text_line(width, theme.text, title, state), *canvas.lines(), self._palette(width, active)]

    def _state(self) -> str:
        if self.sketch.stroke:
            return "move to draw"
        return "move it, then drop" if self.sketch.held else "a letter paints"

    def _palette(self, width: int, active: bool) -> Strip:
        if not active:
            return Strip.blank(width, self.ui.theme.text)
        swatches = []
        for index, swatch in enumerate(PALETTE):
            cells = (index + 1) * width // len(PALETTE) - index * width // len(PALETTE)
            key = self.ui.keymap.first(f"paint_{swatch.name}")
            swatches.append(Segment(key.center(cells)[:cells], colored(None, swatch.color)))
        return Strip([segment for segment in swatches if segment.text], width)

    def action_move(self, columns: int, rows: int) -> None:
        self.edit(self.sketch.step(columns, rows), same_gesture=True)

    def action_jump(self, zone: int) -> None:
        self.edit(self.sketch.jump(zone), same_gesture=True)

    def action_paint(self, index: int) -> None:
        self.edit(self.sketch.paint(PALETTE[index].color))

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

    def _point(self, event: events.MouseEvent) -> Point:
        width, rows = max(self.size.width, 1), max(self.size.height - 2, 1)
        return (min(max(event.x, 0), width - 1) + 0.5) / width, (min(max(event.y - 1, 0), rows - 1) + 0.5) / rows

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """The left button is for centroids and moving, the right one for edges (thesis §6.4.1)."""
        if 0 < event.y == self.size.height - 1:
            color = PALETTE[min(event.x * len(PALETTE) // self.size.width, len(PALETTE) - 1)].color
            under_pen = self.sketch.release().take().held == "centroid"
            self.edit(self.sketch.paint(color) if under_pen else replace(self.sketch, color=color))
        elif event.y > 0:
            self.edit(self._pressed(self.sketch.release().move_to(self._point(event)), event))
            self.capture_mouse()

    def _pressed(self, sketch: Sketch, event: events.MouseDown) -> Sketch:
        if event.button == _RIGHT_BUTTON:
            return sketch.start("straight" if event.ctrl else "freehand")
        if event.button != _LEFT_BUTTON:
            return sketch.erase()
        taken = sketch.take_copy() if event.ctrl else sketch.take()
        return taken if taken.held else sketch.paint(sketch.color).take()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self.edit(self.sketch.move_to(self._point(event)), same_gesture=True)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self.app.mouse_captured is self:
            self.release_mouse()
            clicked_right = len(self.sketch.drawn) == 1
            self.edit(self.sketch.erase() if clicked_right else self.sketch.release())
