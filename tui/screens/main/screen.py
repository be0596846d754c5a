"""The main screen: it lays out the panes, and keeps them in line with the session's state."""

from collections.abc import Hashable
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.message import Message
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input

from shotfind.engine import Color, Detail, Poster, Query, ShotfindError, read_wording
from shotfind.tui import wording
from shotfind.tui.keymap import action_of, bindings
from shotfind.tui.keys import KEYS, SCOPES
from shotfind.tui.printable import printable
from shotfind.tui.screens.color_picker import ColorPicker
from shotfind.tui.screens.main.archive import ArchiveActions
from shotfind.tui.screens.main.earlier import EarlierActions
from shotfind.tui.screens.main.files import FileActions
from shotfind.tui.screens.main.filters import FilterActions
from shotfind.tui.screens.main.hit import HitActions
from shotfind.tui.screens.main.options import OptionActions
from shotfind.tui.screens.main.query import QueryActions
from shotfind.tui.screens.main.tools import ToolActions
from shotfind.tui.screens.menu import cycled
from shotfind.tui.state.basket.sizes import size_of
from shotfind.tui.state.layout import Panes
from shotfind.tui.state.query.sketch import Sketch, layers_of
from shotfind.tui.state.session import Session
from shotfind.tui.terminal.internals import SurvivesErrors
from shotfind.tui.widgets.header import Header, Offer
from shotfind.tui.widgets.hints import Hints
from shotfind.tui.widgets.lines import Panel, Ui
from shotfind.tui.widgets.preview import Preview
from shotfind.tui.widgets.results import ResultsView
from shotfind.tui.widgets.sketch.editor import SketchCanvas
from shotfind.tui.widgets.sketch.example import Example
from shotfind.tui.widgets.sketch.steps import Steps
from shotfind.tui.widgets.surroundings import Storyboard, Surroundings
from shotfind.tui.widgets.tile import Badges

_PAUSE = 0.15  # seconds without a change, after which the next page is fetched
_NEED_A_HIT = (*(key.id for key in SCOPES["hit"].keys if key.id != "sketch"), "transcript", "similar")


class MainScreen(SurvivesErrors, Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = bindings("search")
    ALLOW_SELECT = False
    BLANK = True
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)  # or each change resends every picture

    class Opening(Message):
        """Comes by way of the text box, and so after the letters that were typed before it."""

    def __init__(self, ui: Ui, session: Session, tile_size: str) -> None:
        super().__init__()
        self.ui, self.session, self.search = ui, session, session.search
        self.zoomed = self._wants_labels = False
        self._text = ""  # of the query that the text box stands for
        badges = Badges(session.search, session.basket, session.seen)
        self.header, self.hints = Header(ui), Hints(ui, "text")
        self.view, self.surroundings = ResultsView(ui, self.search, badges, tile_size), Surroundings(ui, badges)
        self.preview, self.storyboard, self.steps = Preview(ui, session.archive, badges), Storyboard(ui), Steps(ui)
        self.canvas, self.example = SketchCanvas(ui, self._sketched), Example(ui, session.archive)
        self.panes: dict[str, Widget] = {"text": self.header.box, "sketch": self.canvas, "results": self.view}
        self._corner = Panel(self.canvas, self.storyboard)  # a change in it repaints only it
        self._side = Panel(self.preview, self.example, self.steps, self._corner, id="side")
        self.actions: dict[str, Any] = {  # by the prefix that their actions have in the table of keys
            "archive": ArchiveActions(self.app, ui, session),
            "earlier": EarlierActions(self.app, ui, session),
            "files": FileActions(self.app, ui, session),
            "filters": FilterActions(self.app, ui, session),
            "hit": HitActions(self.app, ui, session, self.canvas, self.view),
            "options": OptionActions(self.app, ui, session),
            "query": QueryActions(self.app, ui, session, self.preview),
            "tools": ToolActions(self.app, ui, session),
        }

    def compose(self) -> ComposeResult:
        yield self.header
        yield Panel(Panel(self.view, self.surroundings, id="hits"), self._side, id="panes")
        yield self.hints

    def on_mount(self) -> None:
        session, search = self.session, self.search
        self._pause = self.set_interval(_PAUSE, self._paused, pause=True)
        self.set_interval(1, session.practice.tick)
        search.hits_wanted = self.view.hits_wanted
        search.edited.connect(self._show_draft)
        search.started.connect(self._pause.reset)
        search.answered.connect(self._show_answer)
        for signal in (search.scrolled, session.basket.changed, session.seen.changed):
            signal.connect(self.view.present)
        for signal in (session.archive.checked, session.indexer.changed, session.practice.changed):
            signal.connect(self._show_status)
        session.basket.changed.connect(self._show_basket)
        session.offers.changed.connect(self._show_offers)
        session.extras.changed.connect(self._show_status)
        self._fit_panes()
        self.set_focus(self.header.box)
        self._show_draft()
        search.run()

    def on_resize(self) -> None:
        self._fit_panes()

    def on_screen_resume(self) -> None:
        self.session.read_marks()  # another program may have changed them

    @property
    def pane(self) -> str:
        """The name of the one that has the focus."""
        return next((name for name, pane in self.panes.items() if self.focused in (pane, *pane.children)), "results")

    def watch_focused(self) -> None:
        if self.is_mounted:
            self.search.keeps_best_hit = self.pane == "results"
            if self.pane == "results":
                self.session.recorder.settle()
            self.canvas.follow_focus()
            self.hints.show("word" if self.canvas.sketch.writing else self.pane)
            self._fold_sketch()
            self._show_offers()
            self._explain_no_hits()
            self.view.present()

    def _fit_panes(self) -> None:
        panes = Panes.fit(*self.app.size, self.zoomed)
        self._side.styles.width = self.header.status.styles.width = panes.side
        self._corner.display, self.steps.styles.height = not self.zoomed, panes.steps
        self.example.styles.height = panes.steps
        self.surroundings.seek_bar.styles.height = panes.seek_bar
        self._fold_surroundings()
        self._fold_sketch()
        self._pause.reset()

    def _fold_surroundings(self) -> None:
        """On a small screen, a list of lines or of videos needs the room of the scenes around the hit."""
        panes = Panes.fit(*self.app.size)
        is_folded = (self.view.has_lines or self.view.has_posters) and not panes.storyboard
        self.surroundings.strip.display = not is_folded
        self.surroundings.styles.height = panes.seek_bar + (0 if is_folded else panes.strip)

    def _fold_sketch(self) -> None:
        """An unused sketch is one line. Its room goes to the storyboard, or on a small screen to the preview."""
        steps, panes = self.search.draft.query.steps, Panes.fit(*self.app.size)
        used = self.pane == "sketch" or len(steps) > 1 or any(layers_of(steps[0]).values())
        self.canvas.styles.height = panes.sketch if used else 1
        self._corner.styles.height = panes.sketch if used else 1 + panes.storyboard
        self.storyboard.display = bool(panes.storyboard) and not used
        has_room = len(steps) == 1 or bool(panes.storyboard)  # beside the steps, it would leave none for the preview
        self.example.display = has_room and isinstance(self.search.draft.step.image, Detail)

    def _show_draft(self) -> None:
        draft, box = self.search.draft, self.header.box
        if draft.query.text != self._text:
            with box.prevent(Input.Changed):
                box.value = self._text = draft.query.text
            box.cursor_position = len(self._text)
        self.canvas.show(draft.step, wording.sketch_title(draft))
        self.steps.show(draft)
        self.example.show(draft.step)
        self._fold_sketch()
        self.header.notices.show(parts=" · ".join(wording.unseen_parts(draft)))
        if len(draft.query.steps) > 1 and not self.search.running:  # the preview and the badges follow the step
            self.view.present()

    def _show_answer(self) -> None:
        self._fold_surroundings()
        self.view.arrange_hits()
        self._show_hints()
        self._show_offers()
        self._explain_no_hits()
        self._show_labels()
        finished = self.search.finished
        self.header.notices.show(title=wording.view_title(finished), warning=wording.warnings(finished), progress="")

    def _show_hints(self) -> None:
        """Keys that would do nothing leave their room to others."""
        idle = [] if self.search.browsing.hits else [*_NEED_A_HIT]
        if self.search.draft.query == Query(filters=self.session.archive.limits):
            idle.append("new_search")
        self.hints.promoted = ("mark", "play", "transcript") if self.view.has_lines else ()
        self.hints.reword(**dict.fromkeys(idle, ""))
        self.hints.redraw()

    def _show_labels(self) -> None:
        finished = self.search.finished
        self.preview.details.show_labels(self._wants_labels or bool(finished and finished.is_by_labels))

    def action_scores(self) -> None:
        self._wants_labels = not self._wants_labels
        self._show_labels()

    @property
    def _wants_words(self) -> bool:
        steps = self.search.draft.query.steps
        return any(step.said or step.written or read_wording(step.text).quoted for step in steps)

    @property
    def _way_to_results(self) -> str:
        """What to press before a key that belongs to the results."""
        return "" if self.pane == "results" else f"{self.ui.keymap.first('browse')}, "

    def _show_offers(self) -> None:
        keymap, offers, first = self.ui.keymap, [], self._way_to_results
        for id, text in (wording.offers(self.session.offers.counts) | wording.ways_on(self.search, self.pane)).items():
            scope = next(name for name, scope in SCOPES.items() if KEYS[id] in scope.keys)
            offers.append(Offer(first * (scope != "search") + keymap.first(id), text, action_of(scope, KEYS[id])))
        if self._wants_words and self.search.browsing.hits and (lacking := wording.lacking(self.session.extras)):
            offers.append(Offer(first + keymap.first("index_words"), lacking, "tools.index_words"))
        self.header.notices.offer(offers)

    def _show_basket(self) -> None:
        basket = self.session.basket
        name = basket.title if basket.has_others else ""
        self.header.notices.show_basket(name, size_of(basket.marks) if basket.is_in_use else "")

    def _show_status(self) -> None:
        """Practice uses lines that are there anyway, so that the hits do not move."""
        archive, practice = self.session.archive, self.session.practice
        activity = wording.countdown(practice) or archive.error or wording.indexing(self.session.indexer)
        self.header.status.show(wording.library_size(archive.summary), activity)
        self.header.notices.show(score=practice.outcome)
        self.hints.practising = practice.task is not None
        self.hints.redraw()
        self._show_offers()
        self._explain_no_hits()

    def _explain_no_hits(self) -> None:
        search, summary, keymap = self.search, self.session.archive.summary, self.ui.keymap
        if search.error:
            self.view.explain(f"{printable(search.error)}\n\n{keymap.first('undo_anywhere')} undoes this.")
        elif search.finished and not search.browsing.hits and summary:
            key, extras = self._way_to_results + keymap.first("index_words"), self.session.extras
            advice = wording.extras_advice(extras, key) if self._wants_words and summary.videos else ""
            filters = search.finished.query.filters
            if self.session.indexer.running and not advice:  # or waiting alone might bring no words
                why = wording.why_no_hits_yet(self.session.indexer.progress)
            else:
                why = wording.why_no_hits(summary, filters, keymap)
            self.view.explain(f"{why}\n\n{advice}".rstrip())

    def on_input_changed(self, event: Input.Changed) -> None:
        draft = self.search.draft
        try:
            typed = draft.with_query(draft.query.with_text(event.value))
        except ShotfindError as error:
            self.header.notices.show(warning=str(error))
            return
        self._text = typed.query.text
        self.search.edit(typed, gesture=("word", len(event.value.split())))

    def _sketched(self, sketch: Sketch, gesture: Hashable) -> None:
        try:
            self.search.edit(self.search.draft.with_step(**sketch.layers), gesture)
        except ShotfindError as error:
            self.notify(str(error), severity="error")
            self._show_draft()

    def on_results_view_cursor_moved(self) -> None:
        search = self.search
        shown = search.hit or search.browsing.entry
        self.preview.describe(shown if isinstance(shown, Poster) else None, can_open=self.pane == "results")
        self.actions["query"].show_preview()
        self.surroundings.show(search.browsing)
        position, in_range = search.finished.position if search.finished else "", len(self.view.selection)
        self.header.notices.show(position=f"{in_range:,} in the range" if in_range else position)
        self._pause.reset()
        search.fetch_more()

    def _paused(self) -> None:
        self._pause.pause()
        if self.search.running:
            finished = self.search.finished
            is_outdated = finished is None or finished.request != self.search.draft.request
            self.header.notices.show(progress="searching…" * is_outdated)  # not for each commit of an indexer
        else:
            self.storyboard.follow(self.search.hit)
            self.canvas.set_folded_title("The whole video" if self.search.hit and self.storyboard.display else "")
            self.view.fetch_ahead()
            self.session.offers.count()
            if (entry := self.search.browsing.entry) and self.pane == "results":
                self.session.indexer.look_at(entry.video)
            if self._wants_words:
                self.session.extras.read_if_outdated()

    def action_go(self, pane: str) -> None:
        if self.zoomed and pane == "sketch":
            self._switch_zoom()
        self.set_focus(self.panes[pane], scroll_visible=False)

    def action_type_on(self) -> None:
        """Taking the focus selects the text, which the next letter would replace."""
        self.action_go("text")
        self.header.box.call_later(self.header.box.action_end)

    def action_cycle(self, by: int) -> None:
        self.action_go(cycled(list(self.panes), self.pane, by))

    async def action_leave_text(self) -> None:
        self.action_go("results")
        if self._library_is_empty:
            await self.run_action("files.add_folder")

    @property
    def _library_is_empty(self) -> bool:
        summary = self.session.archive.summary
        return summary is not None and not summary.videos and not self.session.indexer.running

    async def action_open(self) -> None:
        if self.search.draft.request.view:
            self.header.box.call_later(self.header.box.post_message, self.Opening())
        else:
            await self.action_zoom()

    async def on_main_screen_opening(self) -> None:
        await self.run_action("archive.open")

    async def action_zoom(self) -> None:
        if self._library_is_empty:  # the screen says to press enter
            await self.run_action("files.add_folder")
        else:
            self._switch_zoom()

    def _switch_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self._fit_panes()

    def action_seek(self, time: float) -> None:
        self.search.seek(time)

    def action_step_frames(self, frames: int) -> None:
        self.view.action_step_frames(frames)

    async def action_pick_color(self) -> None:
        def paint(color: Color | None) -> None:
            if color is not None:
                self.canvas.edit(self.canvas.sketch.paint(color))

        await self.app.push_screen(ColorPicker(self.ui, self.canvas.sketch.color), paint)
