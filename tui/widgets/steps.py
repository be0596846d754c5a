"""A sequence's steps in small, in their order (thesis §6.5)."""

from textual import events
from textual.strip import Strip

from shotfind.engine import Query, Step
from shotfind.tui.drawing.canvas import Canvas
from shotfind.tui.printable import printable
from shotfind.tui.state.draft import Draft
from shotfind.tui.state.layout import picture_width
from shotfind.tui.widgets.lines import Lines, text_line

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
        first = max(0, min(self._draft.place - fitting // 2, count - fitting))
        return range(first, min(first + fitting, count)), step_width

    def draw(self, width: int, height: int) -> list[Strip]:
        places, step_width = self._visible(width, height)
        arrow = [_ARROW if y == (height - 1) // 2 else " " * len(_ARROW) for y in range(height)]
        between = [text_line(len(_ARROW), self.app.inks.text, [(text, self.app.inks.faint)]) for text in arrow]
        columns = []
        for place in places:
            columns += [self._miniature(place, self._draft.query.steps[place], step_width, height), between]
        return [Strip.join(parts) for parts in zip(*columns[:-1], strict=False)]

    def _miniature(self, place: int, step: Step, width: int, height: int) -> list[Strip]:
        inks = self.app.inks
        canvas = Canvas(width, max(height - 1, 1), inks.paper)
        canvas.centroids(step.centroids)
        canvas.edges(step.edges)
        ink = inks.selected if place == self._draft.place else inks.faint
        return [*canvas.lines(), text_line(width, ink, [(f"{place + 1} {printable(step.text)}", ink)])]

    async def on_click(self, event: events.Click) -> None:
        places, step_width = self._visible(*self.size)
        if (place := places.start + event.x // (step_width + len(_ARROW))) in places:
            await self.run_action(f"screen.switch_step({place - self._draft.place})")
