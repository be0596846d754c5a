"""The list of earlier searches."""

from datetime import date, datetime
from functools import partial

from shotfind.engine import Query
from shotfind.tui import wording
from shotfind.tui.printable import counted, printable
from shotfind.tui.screens.main.actions import Actions
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.state.query.draft import Draft
from shotfind.tui.state.query.earlier import EarlierSearch


def _in_words(query: Query) -> str:
    colors, edges = (sum(len(getattr(step, layer)) for step in query.steps) for layer in ("centroids", "edges"))
    drawn = [thing.text for step in query.steps for thing in step.things]
    drawn += [counted(count, noun) for count, noun in ((colors, "colour"), (edges, "edge")) if count]
    parts = [query.text, f"sketch: {', '.join(drawn)}" if drawn else "", *wording.unseen_parts(Draft(query))]
    return printable(" · ".join(filter(None, parts)))


def _when(moment: datetime) -> str:
    return f"{moment:%H:%M}" if moment.date() == date.today() else str(moment.date())


class EarlierActions(Actions):
    def action_list(self) -> None:
        def show(searches: list[EarlierSearch]) -> None:
            if not searches:
                self.app.notify("There are no earlier searches in this library.")
            elif len(self.app.screen_stack) == 1:  # the key may have been pressed twice
                rows = [Row("Forget them all…", choose=lambda: self._ask_to_forget(menu)), *map(self._row, searches)]
                menu = Menu(self.ui, "Earlier searches", lambda: rows, id="earlier")
                menu.list.cursor = 2 if searches[0].query.parts == self.draft.query.parts else 1
                self.app.push_screen(menu)

        recorder = self.session.recorder
        recorder.settle()
        recorder.jobs.submit("read", recorder.files.read, show)

    def _row(self, search: EarlierSearch) -> Row:
        colors = (centroid.color for step in search.query.steps for centroid in step.centroids)
        load = partial(self.search.load, search.query)
        return Row(_in_words(search.query), _when(search.when), load, closes=True, swatch=next(colors, None))

    def _ask_to_forget(self, searches: Menu) -> Menu:
        def forgotten() -> None:
            searches.finish(None)
            self.app.notify("The earlier searches in this library are forgotten.")

        rows = [
            Row("Keep them", choose=lambda: None, closes=True),
            Row("Forget them", choose=partial(self.session.recorder.clear, forgotten), closes=True),
        ]
        return Menu(self.ui, "Forget all earlier searches?", lambda: rows, id="forget")
