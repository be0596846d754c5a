"""The search: the query and its history, the hits that answer it, and the cursor on them."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from shotfind.engine import Filters, Frame, Hit, IndexedVideo, Query, Results, Subject
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.browsing import Browsing, FinishedSearch
from shotfind.tui.state.jobs import JobThread, MainLoop, Signal
from shotfind.tui.state.query.draft import Draft
from shotfind.tui.state.query.history import History
from shotfind.tui.state.query.view import Kind, Request, View

# Where the cursor goes: to the best hit, to where it was for that query, nowhere, or along with its hit.
Cursor = Literal["top", "recall", "stay", "follow"]
_REMEMBERED = 200  # searches


class Search:
    def __init__(self, loop: MainLoop, archive: Archive, novice: bool = False, view: Kind = "videos") -> None:
        self._archive = archive
        self._history = History(Draft(Query(filters=archive.limits), novice=novice, view=View(view)))
        self.browsing = Browsing()
        self.finished: FinishedSearch | None = None
        self.error = ""  # why the latest search failed
        self.running = False
        self.hits_wanted: Callable[[int], int] = lambda rank: 128  # to show that rank; the view knows best
        self.keeps_best_hit = False  # when the library changes, a cursor on the best hit moves with that hit
        self.edited, self.started, self.answered, self.scrolled = (Signal[[]]() for _ in range(4))
        self.example_jobs = JobThread(loop, "examples")  # the slow searches
        self._cursor: Cursor = "top"
        self._earlier: OrderedDict[Request, FinishedSearch] = OrderedDict()
        archive.changed.connect(lambda: self.run("follow"))

    @property
    def draft(self) -> Draft:
        return self._history.present

    @property
    def hit(self) -> Hit | None:
        """The one under the cursor, at the key-frame that it has been scrolled to."""
        return self.browsing.hit

    @property
    def moment(self) -> Hit | None:
        """That hit at its frame for the step being edited."""
        hit = self.hit
        return hit and replace(hit, time=hit.steps[min(self.draft.step_index, len(hit.steps) - 1)])

    def edit(self, draft: Draft, gesture: Hashable = None, cursor: Cursor = "top") -> None:
        self._change(lambda: self._history.record(draft, gesture), cursor)

    def undo(self) -> None:
        self._change(self._history.undo, "recall")

    def redo(self) -> None:
        self._change(self._history.redo, "recall")

    def switch_step(self, by: int) -> None:
        self._change(lambda: self._history.amend(self.draft.at_step(self.draft.step_index + by)), "stay")

    def clear(self) -> None:
        self.load(Query())

    def load(self, query: Query) -> None:
        """Unless it says where to look, it looks where a new search does."""
        inside = query.filters.inside or self._archive.limits.inside
        query = replace(query, filters=replace(query.filters, inside=inside))
        self.edit(replace(self.draft.with_query(query), view=self.draft.outermost.view, opened_from=None))

    def filter(self, **changes: Any) -> None:
        draft = self.draft.with_filters(**changes)
        if draft.query.filters == Filters(inverted=True):  # it would hide everything
            draft = draft.with_filters(inverted=False)
        self.edit(draft, cursor="top" if changes.keys() & {"inside", "inverted"} else "stay")

    def go_to(self, frame: Frame) -> None:
        """List the scenes of its video, with the cursor on the frame. Going back, or undo, brings the search back."""

        def seek() -> None:
            if self.hit and self.hit.video == frame.video:
                begun = [(hit.start, rank) for rank, hit in enumerate(self.browsing.hits) if hit.start <= frame.time]
                self.browsing.rank = max(begun, default=(0, 0))[1]
                self.seek(frame.time)

        self.open(frame.video)
        self.when_answered(seek)

    def when_answered(self, go_on: Callable[[], object]) -> None:
        """At once, unless the hits on show are those of an earlier query."""
        if self.finished and self.finished.request == self.draft.request:
            go_on()
        else:  # its turn comes after that search
            self._jobs_for(self.draft.request).submit("when answered", lambda: None, lambda _: go_on())

    def open(self, video: Path) -> None:
        """List its scenes."""
        opened = self.draft.with_query(Query(filters=Filters(inside=(str(video),))))
        self.edit(replace(opened, view=View("shots", opened.view.order), opened_from=self.draft))

    def open_subject(self, subject: Subject) -> None:
        self.edit(replace(self.draft, view=self.draft.view._replace(subject=subject), opened_from=self.draft))

    def back(self) -> None:
        if self.draft.opened_from:
            self.edit(self.draft.opened_from, cursor="recall")

    def scroll(self, to_index: Callable[[IndexedVideo, int], int]) -> None:
        """Move the hit under the cursor along its video. `to_index` gets the key-frame that it is on."""

        def move(video: IndexedVideo) -> None:
            if self.hit and self.hit.video == video.path:
                self.browsing.scroll_to(video, to_index(video, video.index_at(self.hit.time)))
                self.scrolled.emit()

        if self.hit:
            self._archive.with_video(self.hit.video, move)

    def seek(self, time: float) -> None:
        self.scroll(lambda video, _: video.index_at(time))

    def fetch_more(self) -> None:
        """If the cursor nears the end of the hits so far."""
        finished = self.finished
        if finished and finished.has_more and not self.running and self.hits_wanted(self.browsing.rank) > finished.top:
            self.run("follow")

    def _change(self, change: Callable[[], None], cursor: Cursor) -> None:
        before = self.draft.request
        change()
        if self.draft.request != before:
            self.run(cursor)
        self.edited.emit()

    def run(self, cursor: Cursor = "top") -> None:
        request, archive = self.draft.request, self._archive
        if cursor == "follow" and self.running:
            cursor = self._cursor  # of the search that this one replaces
        self._cursor, self.running = cursor, True
        self.started.emit()
        for jobs in (archive.quick_jobs, self.example_jobs):
            jobs.cancel("search")
        earlier = self._earlier.get(request) if cursor == "recall" else None
        if earlier and earlier.revision == archive.revision:  # undo needs no round trip to the engine
            self._finish(earlier)
            return
        before = earlier.browsing if earlier else Browsing() if cursor in ("top", "recall") else self.browsing
        top, revision = self.hits_wanted(before.rank), archive.revision
        followed = before.entry.video if before.entry and cursor != "stay" and (earlier or self._follows) else None

        def done(results: Results) -> None:
            self._finish(FinishedSearch(request, results, top, revision, self._browsing_for(results.hits, earlier)))

        jobs = self._jobs_for(request)
        jobs.submit("search", lambda: request.answer(archive.library, top, followed), done, self._fail)

    def _jobs_for(self, request: Request) -> JobThread:
        return self.example_jobs if request.is_slow else self._archive.quick_jobs

    @property
    def _follows(self) -> bool:
        """Whether the cursor moves along with its hit when the library changes."""
        return bool(self.browsing.rank or self.browsing.scrolled or self.keeps_best_hit)

    def _browsing_for(self, hits: Sequence[Hit], earlier: FinishedSearch | None) -> Browsing:
        now = self.browsing
        if earlier:
            return earlier.browsing.refreshed(hits)
        if self._cursor == "follow" and self._follows:
            return now.refreshed(hits)
        return Browsing(hits, max(0, min(now.rank, len(hits) - 1)) if self._cursor == "stay" else 0)

    def _finish(self, finished: FinishedSearch) -> None:
        self._earlier[finished.request] = finished
        self._earlier.move_to_end(finished.request)
        if len(self._earlier) > _REMEMBERED:
            self._earlier.popitem(last=False)
        self.running, self.finished, self.browsing, self.error = False, finished, finished.browsing, ""
        self.answered.emit()

    def _fail(self, message: str) -> None:
        self.running, self.finished, self.browsing, self.error = False, None, Browsing(), message
        self.answered.emit()
