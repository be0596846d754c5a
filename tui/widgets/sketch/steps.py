"""A sequence's steps in small, in their order (thesis §6.5)."""

from textual import events
from textual.strip import Strip

from shotfind.engine import Query, Step
from shotfind.tui.printable import printable
from shotfind.tui.state.layout import picture_width
from shotfind.tui.state.query.draft import Draft
from shotfind.tui.state.query.sketch import Sketch, layers_of
from shotfind.tui.widgets.lines import Lines, text_line
from shotfind.tui.widgets.sketch.sheet import sheet

_ARROW = " › "


class Steps(Lines):
    _draft = Draft(Query())

    def show(self, draft: Draft) -> None:
        self._draft = draft
        self.display = len(draft.query.steps) > 1
        self.redraw()

    def _visible(self, width: int, height: int) -> tuple[range, int]:
        """The steps around the one being edited that fit, and the width of each."""
        count, step_width = len(self._draft.query.steps), picture_width(max(height - 1, 2))
        fitting = max(1, (width + len(_ARROW)) // (step_width + len(_ARROW)))
        first = max(0, min(self._draft.step_index - fitting // 2, count - fitting))
        return range(first, min(first + fitting, count)), step_width

    def draw(self, width: int, height: int) -> list[Strip]:
        indices, step_width = self._visible(width, height)
        arrow = [_ARROW if y == (height - 1) // 2 else " " * len(_ARROW) for y in range(height)]
        between = [text_line(len(_ARROW), self.ui.theme.text, [(text, self.ui.theme.faint)]) for text in arrow]
        columns = []
        for index in indices:
            columns += [self._miniature(index, self._draft.query.steps[index], step_width, height), between]
        return [Strip.join(parts) for parts in zip(*columns[:-1], strict=False)]

    def _miniature(self, index: int, step: Step, width: int, height: int) -> list[Strip]:
        theme = self.ui.theme
        lines = sheet(self.ui, Sketch(**layers_of(step)), width, max(height - 1, 1))
        style = theme.selected if index == self._draft.step_index else theme.faint
        return [*lines, text_line(width, style, [(f"{index + 1} {printable(step.text)}", style)])]

    async def on_click(self, event: events.Click) -> None:
        indices, step_width = self._visible(*self.size)
        if (index := indices.start + event.x // (step_width + len(_ARROW))) in indices:
            await self.run_action(f"query.switch_step({index - self._draft.step_index})")
