"""Moving about the archive while there is no query."""

from dataclasses import replace

from shotfind.engine import Poster, Query, Subject
from shotfind.tui.screens.main.actions import Actions
from shotfind.tui.state.query.view import View

_NAME_TO_COME = 'in:"'  # the open quote lets a name have spaces


class ArchiveActions(Actions):
    def action_open(self) -> None:
        self.search.when_answered(self._open)  # keys can come faster than the list that they are meant for

    def _open(self) -> None:
        browsing = self.search.browsing
        if isinstance(entry := browsing.entry, Subject):
            self.search.open_subject(entry)
        elif not isinstance(entry, Poster):
            self.app.call_next(self.app.run_action, "screen.zoom")
        elif not entry.key_frames:
            self.app.notify(entry.condition, title="It has no shots to show")
        elif scrolled := browsing.scrolled.get(browsing.rank):
            self.search.go_to(scrolled.frame)
        else:
            self.search.open(entry.video)

    def action_back(self) -> None:
        self.search.back()

    def action_next_view(self) -> None:
        """From a search, the first step is back to the view that it started from."""
        draft = self.draft.outermost
        self._show(View(draft.view.next_kind if draft.request.view else draft.view.kind, draft.view.order))

    def action_next_order(self) -> None:
        view = self.draft.view
        self._show(
            View("videos", view.next_order if self.draft.request.view == View("videos", view.order) else view.order)
        )

    async def action_find_name(self) -> None:
        """With words in the text box, switch between them as a name and as a description."""
        if self.draft.query.text not in ("", _NAME_TO_COME):
            await self.app.run_action("query.switch('names')")
            return
        draft = self.draft.outermost if self.draft.request.view else self.draft
        query = Query(filters=draft.query.filters) if self.draft.request.view else draft.query
        query = query.with_text("" if self.draft.query.text else _NAME_TO_COME)
        self.search.edit(replace(draft.with_query(query), view=View("videos", draft.view.order)))
        await self.app.run_action("screen.type_on")

    def _show(self, view: View) -> None:
        """The filters stay, but for those of a video that was opened. Undo brings a search back."""
        self.session.recorder.settle()
        draft = self.draft.outermost
        query = draft.query if draft.request.view else Query(filters=draft.query.filters)
        self.search.edit(replace(draft.with_query(query), view=view))
