"""Editing the query as a whole: its history, its steps, its example, and files."""

from dataclasses import replace
from pathlib import Path

from shotfind.engine import ShotfindError, is_url, read_query, write_query
from shotfind.tui.screens.main.actions import Actions
from shotfind.tui.screens.prompt import Prompt, typed_path
from shotfind.tui.state.words.offers import Form


class QueryActions(Actions):
    _query_file = "query.json"
    _may_replace: Path | None = None

    def action_undo(self) -> None:
        self.search.undo()

    def action_redo(self) -> None:
        self.search.redo()

    async def action_new_search(self) -> None:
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
            query = read_query(typed_path(text))
            inside = query.filters.inside or self.archive.limits.inside
            self.search.edit(self.draft.with_query(replace(query, filters=replace(query.filters, inside=inside))))
            self._query_file = text

        advice = "A query file, as saved from here."
        await self.app.push_screen(Prompt(self.ui, "Load a query", accept, advice, self._query_file, paths=True))
