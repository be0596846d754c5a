"""Exports clips: the choice of a format, the progress, and where the files went."""

from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App
from textual.widgets import Static

from shotfind.engine import EXPORT_ENDINGS, Clip, ExportFormat, Hit, Mark, ShotfindError, fetch_command
from shotfind.tui.printable import counted, printable, span
from shotfind.tui.screens.menu import Menu, Row, cycled
from shotfind.tui.screens.prompt import Prompt, typed_path
from shotfind.tui.state.exporter import Exported, Exporter
from shotfind.tui.state.session import Session
from shotfind.tui.terminal import clipboard
from shotfind.tui.widgets.lines import Ui

# Each format's label, and the line that explains it while the cursor is there.
FORMATS: dict[ExportFormat, tuple[str, str]] = {
    "clips": ("Clips with sound, a file each", "Cut to the frame, as H.264 that plays anywhere"),
    "joined": ("One video of them all", "In the order of the basket, cut to the frame"),
    "stills": ("Full-size stills", "One frame of each clip"),
    "copy": ("Clips without re-encoding", "Quick, with every track as it is; each may start some seconds early"),
    "sheet": ("A contact sheet", "One page to send or print, with pictures, times, words and notes"),
    "otio": ("A timeline: OpenTimelineIO", "For recent editors; the only timeline that mixes frame rates"),
    "fcp-xml": ("A timeline: Final Cut 7 XML", "For Premiere Pro and DaVinci Resolve"),
    "cmx3600": ("A timeline: CMX 3600 EDL", "For Avid and conforming, by reel and timecode"),
    "mpv": ("A playlist for mpv", "Plays the clips from their videos"),
    "csv": ("A table", "For spreadsheets; `shotfind export FILE` reads it back"),
    "json": ("A list for programs", "`shotfind export FILE` reads it back"),
}
HANDLES = (0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0)  # seconds
_HANDLES_NOTE = "Spare footage at both ends of each clip, for an editor to trim"
_BAR = 24  # cells
_REMARKS = 3  # on show; a copy's name also holds its times


class Export(Menu):
    """Closing it cancels the export."""

    def __init__(
        self,
        ui: Ui,
        exporter: Exporter,
        what: str,
        clips: list[Clip],
        format: ExportFormat | None = None,
        note: str = "",
        name: str = "",
    ) -> None:
        """`note` stays on show above every message. Files and timelines take `name`."""
        self.report = Static("Files that exist are never replaced.", markup=False)
        notes = [Static(note, markup=False, classes="refused")] if note else []
        super().__init__(ui, f"Export {printable(what)}", self._rows_now, *notes, self.report, id="export")
        self._exporter, self._clips, self._files_name = exporter, clips, name
        self._format = format or exporter.format
        self.list.cursor = list(FORMATS).index(self._format)
        self.written: list[Path] = []

    def on_mount(self) -> None:
        self._ticks = self.set_interval(0.1, self.reload, pause=True)

    def on_unmount(self) -> None:
        self._exporter.abandon()

    def reload(self) -> None:
        super().reload()
        self.hints.reword(**{"choose": "", "close": "cancel the export"} if self._exporter.running else {})

    def _rows_now(self) -> list[Row]:
        if self._exporter.running:
            bar = ("━" * round(self._exporter.fraction * _BAR)).ljust(_BAR, "·")
            return [Row("Cancel", f"{bar} {self._exporter.fraction:4.0%}", self._exporter.cancel)]
        if self.written:
            texts = {"the scp line": fetch_command(self.written), "the path": str(self._destination)}
            copy = partial(clipboard.copy, self.app)
            return [Row(f"Copy {name}", choose=partial(copy, text)) for name, text in texts.items() if text]
        folder, handles = printable(self._exporter.folder or "~/shotfind-exports"), self._exporter.handles
        return [
            *map(self._format_row, FORMATS),
            Row("Handles", f"{handles:g} s" if handles else "none", None, self._adjust_handles, note=_HANDLES_NOTE),
            Row("To the folder…", folder, self._ask_for_folder),
        ]

    def _format_row(self, format: ExportFormat) -> Row:
        (label, note), ending = FORMATS[format], "like the source" if format == "copy" else EXPORT_ENDINGS[format][0]
        return Row(label, ending, partial(self._start, format), note=note)

    def _adjust_handles(self, step: int) -> None:
        self._exporter.handles = cycled(HANDLES, self._exporter.handles, step)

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
        self._format = format
        self._exporter.start(self._clips, format, self._files_name, self._done, self._failed)
        self.report.update(f"Writing: {FORMATS[format][0]}")
        self.report.remove_class("refused")
        self._ticks.resume()

    def _done(self, exported: Exported) -> None:
        self.written, remarks = exported
        lines = [f"Wrote {counted(len(self.written), 'file')}:", str(self._destination)]
        if command := fetch_command(self.written):
            lines += ["", "To fetch, run on your own machine:", command]
        if remarks:
            more = [f"… and {len(remarks) - _REMARKS:,} more"] if len(remarks) > _REMARKS else []
            lines += ["", *remarks[:_REMARKS], *more]
        self._end(lines)

    def _failed(self, message: str) -> None:
        self._end([message], refused=True)
        self.list.move_to(list(FORMATS).index(self._format))

    def _end(self, lines: list[str], refused: bool = False) -> None:
        self.report.update("\n".join(map(printable, lines)))
        self.report.set_class(refused, "refused")
        self._ticks.pause()
        self.reload()


def clip_name(clip: Clip) -> str:
    return f"{clip.video.name} {span(clip.start, clip.end)}"


def export_basket(app: App[Any], ui: Ui, session: Session, or_else: Hit | None = None) -> None:
    """Opens the dialog once the marks are stored, unless the user has left the screen by then."""
    asking = app.screen

    def offer(marks: list[Mark]) -> None:
        if app.screen is not asking:
            return
        clips = [mark.clip for mark in marks if mark.state != "changed"]
        if clips:
            changed = len(marks) - len(clips)
            note = f"Leaving out {counted(changed, 'clip')} whose video has changed." if changed else ""
            what = f"the basket “{session.basket.name}”: {counted(len(clips), 'clip')}"
            app.push_screen(Export(ui, session.exporter, what, clips, note=note, name=session.basket.name))
        elif marks:
            app.notify("There is nothing to export: the video of every clip in the basket has changed.")
        elif hit := or_else:
            clip = Clip(hit.video, hit.start, hit.end, hit.time, words=hit.words or "")
            app.push_screen(Export(ui, session.exporter, clip_name(clip), [clip]))
        else:
            app.notify("There is nothing to export: mark some hits first.")

    session.basket.when_stored(offer)
