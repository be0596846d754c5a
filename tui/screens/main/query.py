"""Editing the query as a whole: its history, its steps, its example, and files."""

from pathlib import Path
from typing import Any

from textual.app import App

from shotfind.engine import Box, Detail, ShotfindError, is_url, read_query, write_query
from shotfind.tui.screens.box import BoxEditor
from shotfind.tui.screens.main.actions import Actions
from shotfind.tui.screens.prompt import Prompt, typed_path
from shotfind.tui.state.browsing import pictured_at
from shotfind.tui.state.query.box import FIRST_BOX
from shotfind.tui.state.session import Session
from shotfind.tui.state.words.offers import Form
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.preview import Preview


class QueryActions(Actions):
    _query_file = "query.json"
    _may_replace: Path | None = None
    _explains = True

    def __init__(self, app: App[Any], ui: Ui, session: Session, preview: Preview) -> None:
        super().__init__(app, ui, session)
        self._preview = preview

    def show_preview(self) -> None:
        finished, step = self.search.finished, self.draft.step_index
        explained = finished and self._explains and step < len(finished.query.steps)
        self._preview.show(self.search.moment, (finished.query, step) if finished and explained else None)

    def action_explain(self) -> None:
        self._explains = not self._explains
        self.show_preview()

    async def action_draw_box(self) -> None:
        if self.search.moment:
            example = self.draft.step.image
            box = example.box if isinstance(example, Detail) else FIRST_BOX
            await self.app.push_screen(BoxEditor(self.ui, self._preview, box), self.action_search_box)

    def action_search_box(self, box: Box | None) -> None:
        if box and (hit := self.search.moment):
            self.search.edit(self.draft.with_step(image=Detail(hit.video, pictured_at(hit), box)))

    def action_undo(self) -> None:
        self.search.undo()

    def action_redo(self) -> None:
        self.search.redo()

    async def action_new_search(self) -> None:
        self.session.recorder.settle()
        self.search.clear()
        await self.app.run_action("screen.go('text')")

    def action_switch(self, form: Form) -> None:
        if not self.session.offers.switch(form):
            self.app.notify("This needs a few words in the text box, without a sequence or a minus.")

    async def action_add_step(self) -> None:
        self.search.edit(self.draft.add_step(), cursor="stay")
        await self.app.run_action("screen.go('sketch')")

    def action_remove_step(self) -> None:
        self.search.edit(self.draft.remove_step())

    def action_switch_step(self, by: int) -> None:
        self.search.switch_step(by)

    async def action_image(self) -> None:
        def accept(text: str) -> None:
            image = text if is_url(text) else typed_path(text)
            if isinstance(image, Path) and not image.is_file():
                raise ShotfindError(f"there is no file {image}: give a picture's path or URL")
            self.search.edit(self.draft.with_step(image=image))

        advice = "A picture file, or an http(s) URL, which is then downloaded."
        await self.app.push_screen(Prompt(self.ui, "Search by a picture", accept, advice, paths=True))

    async def action_save_query(self) -> None:
        def accept(text: str) -> None:
            path = typed_path(text)
            if path.exists() and path != self._may_replace:
                self._may_replace = path
                raise ShotfindError(f"{path} exists: press enter again to replace it")
            write_query(self.draft.query, path)
            self._query_file = text
            self.app.notify(str(path), title="Saved")

        self._may_replace = None
        advice = "`shotfind search --sketch FILE` reads it too."
        await self.app.push_screen(Prompt(self.ui, "Save the query", accept, advice, self._query_file, paths=True))

    async def action_load_query(self) -> None:
        def accept(text: str) -> None:
            self.search.load(read_query(typed_path(text)))
            self._query_file = text

        advice = "A query file, as saved from here."
        await self.app.push_screen(Prompt(self.ui, "Load a query", accept, advice, self._query_file, paths=True))
