"""The files pane, and adding videos."""

from collections import Counter
from functools import partial

from shotfind.engine import ShotfindError, VideoFile
from shotfind.tui.actions.filters import FilterActions
from shotfind.tui.printable import clock, printable
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.screens.prompt import Prompt, typed_path


class FileActions(FilterActions):
    _files_pane: Menu | None = None
    _file_rows: tuple[Row, ...] = ()

    async def action_add_folder(self) -> None:
        await self.app.push_screen(self._ask_for_folder())

    def _ask_for_folder(self) -> Prompt:
        def accept(text: str) -> None:
            if not (path := typed_path(text)).exists():
                raise ShotfindError(f"there is nothing at {path}: give a folder or a video")
            self.app.index([path])
            if self.filters.inside:
                self.filter(inside=(*self.filters.inside, str(path)))

        advice = "A folder or a video. It is only read, never changed."
        return Prompt("Add videos", accept, advice, paths=True)

    async def action_files(self) -> None:
        self._files_pane = Menu("Files", lambda: self._file_rows, id="files")
        self._file_rows = self._rows_for([])
        await self.app.push_screen(self._files_pane)
        self.list_files()

    def list_files(self) -> None:
        """Fill the files pane anew, if it is open."""
        if (pane := self._files_pane) is None or pane not in self.app.screen_stack:
            return

        def show(rows: tuple[Row, ...]) -> None:
            self._file_rows = rows
            pane.reload()

        self.app.engine.submit("files", lambda: self._rows_for(self.app.library.files()), show, delay=1)

    def _rows_for(self, files: list[VideoFile]) -> tuple[Row, ...]:
        states = " · ".join(f"{count:,} {state}" for state, count in Counter(f.state for f in files).items())
        trouble_first = sorted(files, key=lambda file: file.state == "ready")
        return Row("Add a folder…", choose=self._ask_for_folder, note=states), *map(self._row, trouble_first)

    def _row(self, file: VideoFile) -> Row:
        length = "" if file.duration is None else clock(file.duration)
        return Row(
            printable(f"{file.video.parent.name}/{file.video.name}"),
            f"{length}  {file.state:>7}",
            partial(self.filter, inside=(str(file.video),)) if file.key_frames else None,
            closes=True,
            note=printable(file.reason or str(file.video)),
        )
