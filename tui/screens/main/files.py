"""The files pane, and adding videos."""

from collections import Counter
from functools import partial

from shotfind.engine import ShotfindError, VideoFile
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
        rows = self._rows_for([])
        menu = Menu(self.ui, "Files", lambda: rows, id="files")

        def show(listed: tuple[Row, ...]) -> None:
            nonlocal rows
            rows = listed
            menu.reload()

        def read() -> None:
            library = self.archive.library
            self.archive.quick_jobs.submit("files", lambda: self._rows_for(library.files()), show, priority=1)

        menu.follow(self.archive.changed, read)
        await self.app.push_screen(menu)
        read()

    def _rows_for(self, files: list[VideoFile]) -> tuple[Row, ...]:
        states = " · ".join(f"{count:,} {state}" for state, count in Counter(f.state for f in files).items())
        trouble_first = sorted(files, key=lambda file: file.state == "ready")
        return Row("Add a folder…", choose=self._ask_for_folder, note=states), *map(self._row, trouble_first)

    def _row(self, file: VideoFile) -> Row:
        length = "" if file.duration is None else clock(file.duration)
        return Row(
            printable(f"{file.video.parent.name}/{file.video.name}"),
            f"{length}  {file.state:>7}",
            partial(self.search.filter, inside=(str(file.video),)) if file.key_frames else None,
            closes=True,
            note=printable(file.reason or str(file.video)),
        )
