"""Exports clips: the choice of a format, the progress, and where the files went."""

from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App
from textual.widgets import Static

from shotfind.engine import EXPORT_SUFFIXES, Clip, ExportFormat, Hit, Mark, ShotfindError, fetch_command
from shotfind.tui.printable import clock, counted, printable
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.screens.prompt import Prompt, typed_path
from shotfind.tui.state.exporter import Exporter
from shotfind.tui.state.session import Session
from shotfind.tui.terminal import clipboard
from shotfind.tui.widgets.lines import Ui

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

    def __init__(
        self, ui: Ui, exporter: Exporter, what: str, clips: list[Clip], format: ExportFormat = "clips", note: str = ""
    ) -> None:
        """`note` stays on show above every message."""
        self.report = Static("Files that exist are never replaced.", markup=False)
        notes = [Static(note, markup=False, classes="refused")] if note else []
        super().__init__(ui, f"Export {printable(what)}", self._rows_now, *notes, self.report, id="export")
        self._exporter, self._clips, self.list.cursor = exporter, clips, list(FORMATS).index(format)
        self.written: list[Path] = []

    def on_mount(self) -> None:
        self._ticks = self.set_interval(0.1, self.reload, pause=True)

    def on_unmount(self) -> None:
        self._exporter.abandon()

    def _rows_now(self) -> list[Row]:
        if self._exporter.running:
            bar = ("━" * round(self._exporter.fraction * _BAR)).ljust(_BAR, "·")
            return [Row("Cancel", f"{bar} {self._exporter.fraction:4.0%}", self._exporter.cancel)]
        if self.written:
            texts = {"the scp line": fetch_command(self.written), "the path": str(self._destination)}
            copy = partial(clipboard.copy, self.app)
            return [Row(f"Copy {name}", choose=partial(copy, text)) for name, text in texts.items() if text]
        formats = [Row(name, EXPORT_SUFFIXES[format], partial(self._start, format)) for format, name in FORMATS.items()]
        folder = printable(self._exporter.folder or "~/shotfind-exports")
        return [*formats, Row("To the folder…", folder, self._ask_for_folder)]

    @property
    def _destination(self) -> Path:
        return self.written[0] if len(self.written) == 1 else self.written[0].parent

    def _ask_for_folder(self) -> Prompt:
        def accept(text: str) -> None:
            if (folder := typed_path(text)).is_file():
                raise ShotfindError(f"{folder} is a file: give a folder")
            self._exporter.folder = folder

        return Prompt(self.ui, "Export to", accept, "A folder. It is made if need be.", paths=True)

    def _start(self, format: ExportFormat) -> None:
        self._exporter.start(self._clips, format, self._done, lambda message: self._end([message], refused=True))
        self.report.update(f"Writing: {FORMATS[format].lower()}")
        self.report.remove_class("refused")
        self._ticks.resume()

    def _done(self, written: list[Path]) -> None:
        self.written = written
        lines = [f"Wrote {counted(len(written), 'file')}:", str(self._destination)]
        if command := fetch_command(written):
            lines += ["", "To fetch, run on your own machine:", command]
        self._end(lines)

    def _end(self, lines: list[str], refused: bool = False) -> None:
        self.report.update("\n".join(map(printable, lines)))
        self.report.set_class(refused, "refused")
        self._ticks.pause()
        self.reload()


def clip_name(clip: Clip) -> str:
    return f"{clip.video.name} {clock(clip.start)}–{clock(clip.end)}"


def export_basket(app: App[Any], ui: Ui, session: Session, or_else: Hit | None = None) -> None:
    """Opens the dialog once the marks are stored, unless the user has left the screen by then."""
    asking = app.screen

    def offer(marks: list[Mark]) -> None:
        if app.screen is not asking:
            return
        clips = [Clip(mark.video, mark.start, mark.end, mark.time) for mark in marks if mark.state != "changed"]
        if clips:
            changed = len(marks) - len(clips)
            note = f"Leaving out {counted(changed, 'clip')} whose video has changed." if changed else ""
            what = f"the basket's {counted(len(clips), 'clip')}"
            app.push_screen(Export(ui, session.exporter, what, clips, note=note))
        elif marks:
            app.notify("There is nothing to export: the video of every clip in the basket has changed.")
        elif hit := or_else:
            clip = Clip(hit.video, hit.start, hit.end, hit.time)
            app.push_screen(Export(ui, session.exporter, clip_name(clip), [clip]))
        else:
            app.notify("There is nothing to export: mark some hits first.")

    session.basket.when_stored(offer)
