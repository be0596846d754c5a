"""The main screen's panes, and the round from an edit to its results."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from textual.app import ComposeResult
from textual.cache import LRUCache
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input

from shotfind.engine import Hit, Mark, Marks, Query, Results, ShotfindError
from shotfind.tui import wording
from shotfind.tui.printable import printable
from shotfind.tui.screens.page import Page
from shotfind.tui.state.browsing import Browsing, Visit
from shotfind.tui.state.draft import Draft
from shotfind.tui.state.history import History
from shotfind.tui.state.layout import Panes
from shotfind.tui.state.marks import MarkedScenes, toggle
from shotfind.tui.state.sketch import Sketch
from shotfind.tui.widgets.header import Header
from shotfind.tui.widgets.hints import Hints
from shotfind.tui.widgets.lines import Quiet
from shotfind.tui.widgets.preview import Preview
from shotfind.tui.widgets.results import ResultsView
from shotfind.tui.widgets.sketch_canvas import SketchCanvas
from shotfind.tui.widgets.steps import Steps
from shotfind.tui.widgets.storyboard import Storyboard
from shotfind.tui.widgets.surroundings import Surroundings

if TYPE_CHECKING:
    from shotfind.tui.app import ShotfindApp

# Where the cursor goes: to the best hit, to where it was for that query, nowhere, or along with its hit.
Cursor = Literal["top", "recall", "stay", "follow"]
_PAUSE = 0.15  # seconds without a change, after which the next page is fetched


class SearchScreen(Screen[None]):
    app: ShotfindApp
    ALLOW_SELECT = False
    BLANK = True
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)  # or each change resends every picture

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.history = History(draft)
        self.visit: Visit | None = None
        self.zoomed = False
        self.header, self.hints = Header(), Hints("text")
        self.view, self.surroundings = ResultsView(self.app.settings.tile_size), Surroundings()
        self.preview, self.storyboard, self.steps = Preview(self.app.easel.painter), Storyboard(), Steps()
        self.canvas = SketchCanvas(self._sketched)
        self.panes: dict[str, Widget] = {"text": self.header.box, "sketch": self.canvas, "results": self.view}
        self._corner = Quiet(self.canvas, self.storyboard)  # a change in it repaints only it
        self._side = Quiet(self.preview, self.steps, self._corner, id="side")
        self._cursor: Cursor = "top"
        self._visits: LRUCache[Query, Visit] = LRUCache(200)

    def compose(self) -> ComposeResult:
        yield self.header
        yield Quiet(Quiet(self.view, self.surroundings, id="hits"), self._side, id="panes")
        yield self.hints

    def on_mount(self) -> None:
        self._pause = self.set_interval(_PAUSE, self._paused, pause=True)
        self.fit_panes()
        self.set_focus(self.header.box)
        self._show_draft()
        self.search()

    def on_resize(self) -> None:
        self.fit_panes()

    def on_screen_resume(self) -> None:
        self.read_marks()  # another screen may have changed them

    def fit_panes(self) -> None:
        panes = Panes.fit(*self.app.size, self.zoomed)
        self._side.styles.width = self.header.status.styles.width = panes.side
        self._corner.display, self.steps.styles.height = not self.zoomed, panes.steps
        self.surroundings.seek_bar.styles.height = panes.seek_bar
        self.surroundings.styles.height = panes.seek_bar + panes.strip
        self._fold_sketch()
        self._pause.reset()

    def _fold_sketch(self) -> None:
        """An unused sketch is one line. Its room goes to the storyboard, or on a small screen to the preview."""
        steps, panes = self.draft.query.steps, Panes.fit(*self.app.size)
        used = self.place == "sketch" or len(steps) > 1 or bool(steps[0].centroids or steps[0].edges)
        self.canvas.styles.height = panes.sketch if used else 1
        self._corner.styles.height = panes.sketch if used else 1 + panes.storyboard
        self.storyboard.display = bool(panes.storyboard) and not used

    @property
    def draft(self) -> Draft:
        return self.history.present

    @property
    def hit(self) -> Hit | None:
        """The one under the cursor, at the key-frame that it has been scrolled to."""
        return self.view.browsing.hit

    @property
    def moment(self) -> Hit | None:
        """That hit at its frame for the step being edited."""
        hit = self.hit
        return hit and replace(hit, time=hit.steps[min(self.draft.place, len(hit.steps) - 1)])

    @property
    def place(self) -> str:
        return next((name for name, pane in self.panes.items() if pane is self.focused), "results")

    def watch_focused(self) -> None:
        if self.is_mounted:
            self.hints.show(self.place)
            self.canvas.edit(self.canvas.sketch.release())
            self._fold_sketch()
            self.view.present()

    def edit(self, draft: Draft, gesture: Hashable = None, cursor: Cursor = "top") -> None:
        before = self.draft
        self.history.record(draft, gesture)
        self.follow_history(before, cursor)

    def follow_history(self, before: Draft, cursor: Cursor, typed: bool = False) -> None:
        """Bring the panes and the results in line with the present draft."""
        if self.draft.searched != before.searched:
            self.search(cursor)
        text, box = self.draft.query.text, self.header.box
        if text != before.query.text and not typed:
            with box.prevent(Input.Changed):
                box.value = text
            box.cursor_position = len(text)
        self._show_draft()

    def _show_draft(self) -> None:
        draft, notices = self.draft, self.header.notices
        title, (least, most) = "Sketch", draft.query.within
        if len(draft.query.steps) > 1:
            title = f"Step {draft.place + 1}" + (f", {least:g}–{most:g} s later" if draft.place else "")
        self.canvas.show(draft.step, title)
        self.steps.show(draft)
        self._fold_sketch()
        notices.parts = tuple(wording.unseen_parts(draft))
        notices.redraw()
        if (draft.step.closer, draft.step.further) != (self.view.notes.closer, self.view.notes.further):
            self.view.notes = replace(self.view.notes, closer=draft.step.closer, further=draft.step.further)
            self.view.present()

    def on_input_changed(self, event: Input.Changed) -> None:
        try:
            typed = self.draft.with_query(self.draft.query.with_text(event.value))
        except ShotfindError as error:
            self._warn(str(error))
            return
        before = self.draft
        self.history.record(typed, gesture=("word", len(event.value.split())))
        self.follow_history(before, "top", typed=True)

    def _sketched(self, sketch: Sketch, gesture: Hashable) -> None:
        try:
            self.edit(self.draft.with_step(centroids=sketch.centroids, edges=sketch.edges), gesture)
        except ShotfindError as error:
            self.notify(str(error), severity="error")
            self._show_draft()

    def search(self, cursor: Cursor = "top") -> None:
        query, library, easel = self.draft.searched, self.app.library, self.app.easel
        if cursor == "follow" and easel.link.searching:
            cursor = self._cursor  # of the search that this one replaces
        self._cursor, easel.link.searching = cursor, True
        self._pause.reset()
        visit = self._visits.get(query) if cursor == "recall" else None
        for thread in (self.app.engine, self.app.examples):
            thread.cancel("search")
        if visit and visit.edition == easel.thumbnails.edition:  # undo needs no round trip to the engine
            self._found(visit)
            return
        browsing = visit.browsing if visit else Browsing() if cursor in ("top", "recall") else self.view.browsing
        top, edition = self.view.hits_wanted(browsing.rank), easel.thumbnails.edition

        def answer(results: Results) -> None:
            self._found(Visit(query, results, top, edition, self._browsing(results.hits, visit)))

        from_outside = any(isinstance(step.image, Path | str) for step in query.steps)
        thread = self.app.examples if from_outside else self.app.engine
        thread.submit("search", lambda: library.search(query, top), answer, self._failed)

    def _browsing(self, hits: Sequence[Hit], earlier: Visit | None) -> Browsing:
        now = self.view.browsing
        if earlier:
            return earlier.browsing.refreshed(hits)
        if self._cursor == "follow" and (now.rank or now.scrolled or self.place == "results"):
            return now.refreshed(hits)
        return Browsing(hits, max(0, min(now.rank, len(hits) - 1)) if self._cursor == "stay" else 0)

    def _found(self, visit: Visit) -> None:
        self.app.easel.link.searching = False
        self._visits.discard(visit.query)  # this cache keeps the first value for a key
        self.visit = self._visits[visit.query] = visit
        self.view.show(visit.browsing)
        self._explain_no_hits()
        weak = ["Even the best hit is a weak match."] if visit.results.weak and visit.results.hits else []
        self._warn(" ".join([*weak, *visit.results.notes]))

    def _failed(self, message: str) -> None:
        self.app.easel.link.searching, self.visit = False, None
        self.view.show(Browsing())
        self.view.explain(f"{printable(message)}\n\n{self.app.keymap.first('undo_anywhere')} undoes this.")
        self._warn("")

    def _warn(self, message: str) -> None:
        self.header.notices.warning = printable(message)
        self.header.notices.redraw()

    def _explain_no_hits(self) -> None:
        app = self.app
        if self.visit and not self.visit.results.hits and app.summary:
            filters = self.visit.query.filters
            self.view.explain(wording.why_no_hits(app.summary, app.indexer.running, filters, app.keymap))

    def on_results_view_cursor_moved(self) -> None:
        browsing, visit = self.view.browsing, self.visit
        self.preview.show(self.moment, self.view.notes)
        self.surroundings.show(browsing, self.view.notes)
        self._show_position(visit.position if visit else "")
        self._pause.reset()
        wants_more = visit and visit.has_more and self.view.hits_wanted(browsing.rank) > visit.top
        if wants_more and not self.app.easel.link.searching:
            self.search("follow")

    def _show_position(self, position: str) -> None:
        self.header.notices.position = position
        self.header.notices.redraw()

    def _paused(self) -> None:
        self._pause.pause()
        if self.app.easel.link.searching:
            self._show_position("searching…")
        else:
            self.storyboard.follow(self.hit)
            self.canvas.set_folded_title("The whole video" if self.hit and self.storyboard.display else "")
            self.view.fetch_ahead()

    def toggle_mark(self, marks: Marks, mark: Mark) -> None:
        self.app.marking.submit(object(), partial(toggle, marks, mark))  # unnamed, so no later key replaces it
        self.read_marks()

    def read_marks(self) -> None:
        library = self.app.library

        def show(marks: tuple[MarkedScenes, MarkedScenes]) -> None:
            self.view.notes = replace(self.view.notes, basket=marks[0], seen=marks[1])
            self.view.present()
            if isinstance(page := self.app.screen, Page):
                page.present()

        self.app.marking.submit("marks", lambda: (MarkedScenes(library.basket), MarkedScenes(library.seen)), show)

    def show_status(self, library: str | None = None, activity: str | None = None) -> None:
        status = self.header.status
        status.library = status.library if library is None else library
        status.activity = status.activity if activity is None else printable(activity)
        status.redraw()
        self._explain_no_hits()
