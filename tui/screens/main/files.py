"""The files pane, and adding videos."""

from collections import Counter
from functools import partial

from shotfind.engine import ShotfindError, VideoFile
from shotfind.tui import wording
from shotfind.tui.printable import clock, printable
from shotfind.tui.screens.main.actions import Actions
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.screens.prompt import Prompt, typed_path


class FileActions(Actions):
    async def action_add_folder(self) -> None:
        await self.app.push_screen(self._ask_for_folder())

    def _ask_for_folder(self) -> Prompt:
        def accept(text: str) -> None:
            if not (path := typed_path(text)).exists():
                raise ShotfindError(f"there is nothing at {path}: give a folder or a video")
            self.session.indexer.start([path])
            if inside := self.draft.query.filters.inside:
                self.search.filter(inside=(*inside, str(path)))

        advice = "A folder or a video. It is only read, never changed."
        return Prompt(self.ui, "Add videos", accept, advice, paths=True)

    async def action_list(self) -> None:
        states, rows = self._listed([])

        def all_rows() -> tuple[Row, ...]:
            return Row("Add a folder…", choose=self._ask_for_folder, note=states), *self._indexing_rows(), *rows

        menu = Menu(self.ui, "Files", all_rows, id="files")

        def show(listed: tuple[str, list[Row]]) -> None:
            nonlocal states, rows
            states, rows = listed
            menu.reload()

        def read() -> None:
            library = self.archive.library
            self.archive.quick_jobs.submit("files", lambda: self._listed(library.files()), show, priority=1)

        menu.follow(self.archive.changed, read)
        menu.follow(self.session.indexer.changed, menu.reload)
        await self.app.push_screen(menu)
        read()

    def _indexing_rows(self) -> list[Row]:
        indexer = self.session.indexer
        if indexer.running:
            note = "Whatever has started it. Nothing is lost."
            return [Row("Stop indexing", wording.indexing(indexer), indexer.stop, note=note)]
        resume = Row("Go on indexing", choose=partial(indexer.start, []), note=printable(indexer.trouble))
        return [resume] if indexer.is_paused else []

    def _listed(self, files: list[VideoFile]) -> tuple[str, list[Row]]:
        states = " · ".join(f"{count:,} {state}" for state, count in Counter(f.state for f in files).items())
        return states, [self._row(file) for file in sorted(files, key=lambda file: file.state == "ready")]

    def _choose(self, file: VideoFile) -> None:
        self.session.indexer.look_at(file.video)
        if file.key_frames:
            self.search.filter(inside=(str(file.video),))
        else:
            self.app.notify(f"{file.video.name} will be indexed next.")

    def _row(self, file: VideoFile) -> Row:
        length = "" if file.duration is None else clock(file.duration)
        return Row(
            printable(f"{file.video.parent.name}/{file.video.name}"),
            f"{length}  {file.state:>7}",
            partial(self._choose, file) if file.key_frames or file.state == "pending" else None,
            closes=True,
            note=printable(file.reason or str(file.video)),
        )
