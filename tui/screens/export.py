"""Exports clips: the choice of a format, the progress, and where the files went."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.widgets import Static

from shotfind.engine import EXPORT_SUFFIXES, Clip, ExportFormat, ShotfindError, export_clips, fetch_command
from shotfind.tui.printable import counted, printable
from shotfind.tui.programs import clipboard
from shotfind.tui.screens.dialog import framed
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.screens.prompt import Prompt, typed_path
from shotfind.tui.widgets.hints import Hints

FORMATS: dict[ExportFormat, str] = {
    "clips": "Clips with sound, a file each",
    "joined": "One video of them all",
    "stills": "Full-size stills",
    "csv": "A table",
    "json": "A list for programs",
    "mpv": "A playlist for mpv",
    "otio": "An edit list for video editors",
}
_BAR = 24  # cells


class Export(Menu):
    """Closing it cancels the export."""

    def __init__(self, what: str, clips: Sequence[Clip], format: ExportFormat = "clips") -> None:
        super().__init__(f"Export {printable(what)}", self._rows_now, id="export")
        self._clips = clips
        self.list.cursor = list(FORMATS).index(format)
        self.report = Static("Files that exist are never replaced.", markup=False)
        self._fraction: float | None = None  # while it runs
        self._cancelled = False
        self.written: list[Path] = []

    def compose(self) -> ComposeResult:
        yield framed(self._title, self.list, self.report)
        yield Hints("menu")

    def on_mount(self) -> None:
        self._ticks = self.set_interval(0.1, self.reload, pause=True)

    def on_unmount(self) -> None:
        self._cancel()

    def _rows_now(self) -> list[Row]:
        if self._fraction is not None:
            bar = ("━" * round(self._fraction * _BAR)).ljust(_BAR, "·")
            return [Row("Cancel", f"{bar} {self._fraction:4.0%}", self._cancel)]
        if self.written:
            texts = {"the scp line": fetch_command(self.written), "the path": str(self._place)}
            return [Row(f"Copy {name}", choose=partial(self._copy, text)) for name, text in texts.items() if text]
        formats = [Row(name, EXPORT_SUFFIXES[format], partial(self._start, format)) for format, name in FORMATS.items()]
        folder = printable(self.app.main.export_folder or "~/shotfind-exports")
        return [*formats, Row("To the folder…", folder, self._ask_for_folder)]

    @property
    def _place(self) -> Path:
        return self.written[0] if len(self.written) == 1 else self.written[0].parent

    def _ask_for_folder(self) -> Prompt:
        def accept(text: str) -> None:
            if (folder := typed_path(text)).is_file():
                raise ShotfindError(f"{folder} is a file: give a folder")
            self.app.main.export_folder = folder

        return Prompt("Export to", accept, "A folder. It is made if need be.", paths=True)

    def _start(self, format: ExportFormat) -> None:
        self._fraction, self._cancelled = 0.0, False
        self._say(f"Writing: {FORMATS[format].lower()}")
        self._ticks.resume()
        self.run_worker(self._export(format))

    async def _export(self, format: ExportFormat) -> None:
        """Python waits for this thread at exit, so quitting leaves no half-written file behind."""
        export = partial(export_clips, self._clips, format, self.app.main.export_folder, on_progress=self._advance)
        try:
            self.written = await asyncio.to_thread(export)
        except ShotfindError as error:
            self._say(printable(error), refused=True)
        else:
            self._say_where()
        self._ticks.pause()
        self._fraction = None
        self.reload()

    def _advance(self, fraction: float) -> None:
        if self._cancelled and fraction < 1:
            raise ShotfindError("Cancelled. Only files that were finished are kept.")
        self._fraction = fraction

    def _cancel(self) -> None:
        self._cancelled = True

    def _say_where(self) -> None:
        lines = [f"Wrote {counted(len(self.written), 'file')}:", str(self._place)]
        if command := fetch_command(self.written):
            lines += ["", "To fetch, run on your own machine:", command]
        self._say("\n".join(map(printable, lines)))

    def _say(self, text: str, refused: bool = False) -> None:
        self.report.update(text)
        self.report.set_class(refused, "refused")

    def _copy(self, text: str) -> None:
        clipboard.copy(self.app, text)
        self.notify(text, title="Copied")
