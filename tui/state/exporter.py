"""Exports clips in the background, and remembers the last folder and format from run to run."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

from platformdirs import user_state_path

from shotfind.engine import EXPORT_ENDINGS, Clip, ExportFormat, ShotfindError, export_clips, with_words
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.jobs import JobThread, MainLoop


class Exported(NamedTuple):
    paths: list[Path]
    remarks: list[str]


class Exporter:
    def __init__(self, loop: MainLoop, archive: Archive) -> None:
        self._archive, self._jobs = archive, JobThread(loop, "export")
        self.format, self.folder = _last_choice()  # no folder: the engine's default
        self.handles = 0.0  # seconds
        self.fraction = 0.0
        self._cancelled = Event()

    @property
    def running(self) -> bool:
        return not self._jobs.idle

    def start(
        self,
        clips: list[Clip],
        format: ExportFormat,
        name: str,
        done: Callable[[Exported], None],
        failed: Callable[[str], None],
    ) -> None:
        self.format, self.fraction = format, 0.0
        self._cancelled = cancelled = Event()
        folder, handles = self.folder, self.handles

        def advance(fraction: float) -> None:
            if cancelled.is_set() and fraction < 1:
                raise ShotfindError("Cancelled. Only files that were finished are kept.")
            self.fraction = fraction

        def checked(clip: Clip) -> Clip:
            advance(0)
            video = self._archive.unchanged_video(clip.video, clip.start, clip.end)
            return with_words(clip, video.lines(clip.start, clip.end)) if format == "sheet" else clip

        def export() -> Exported:
            chosen, remarks = list(map(checked, clips)), list[str]()
            to = f"{folder}/" if folder else None  # a folder, whatever its name ends in
            paths = export_clips(
                chosen,
                format,
                to,
                on_progress=advance,
                name=name,
                handles=handles,
                on_remark=remarks.append,
            )
            _remember(format, folder)
            return Exported(paths, remarks)

        self._jobs.submit("export", export, done, failed)

    def cancel(self) -> None:
        """`failed` is called once it has stopped."""
        self._cancelled.set()

    def abandon(self) -> None:
        self.cancel()
        self._jobs.cancel("export")

    def close(self) -> None:
        self.cancel()
        self._jobs.close()
        self._jobs.join()


def _memory() -> Path:
    return user_state_path("shotfind") / "export.json"


def _last_choice() -> tuple[ExportFormat, Path | None]:
    with suppress(OSError, ValueError, LookupError, TypeError):  # nothing is lost but a convenience
        last = json.loads(_memory().read_bytes())
        if last["format"] in EXPORT_ENDINGS:
            return last["format"], Path(last["folder"]) if last["folder"] else None
    return "clips", None


def _remember(format: ExportFormat, folder: Path | None) -> None:
    with suppress(OSError):
        _memory().parent.mkdir(parents=True, exist_ok=True)
        _memory().write_text(json.dumps({"format": format, "folder": folder and str(folder)}))
