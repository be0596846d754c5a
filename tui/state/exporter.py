"""Exports clips in the background."""

from collections.abc import Callable
from pathlib import Path
from threading import Event

from shotfind.engine import Clip, ExportFormat, ShotfindError, export_clips
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.jobs import JobThread, MainLoop


class Exporter:
    def __init__(self, loop: MainLoop, archive: Archive) -> None:
        self._archive, self._jobs = archive, JobThread(loop, "export")
        self.folder: Path | None = None  # None: the engine's default
        self.fraction = 0.0
        self._cancelled = Event()

    @property
    def running(self) -> bool:
        return not self._jobs.idle

    def start(
        self, clips: list[Clip], format: ExportFormat, done: Callable[[list[Path]], None], failed: Callable[[str], None]
    ) -> None:
        self.fraction = 0.0
        self._cancelled = cancelled = Event()

        def advance(fraction: float) -> None:
            if cancelled.is_set() and fraction < 1:
                raise ShotfindError("Cancelled. Only files that were finished are kept.")
            self.fraction = fraction

        def export() -> list[Path]:
            for clip in clips:
                advance(0)
                self._archive.unchanged_video(clip.video, clip.start, clip.end)
            return export_clips(clips, format, self.folder, on_progress=advance)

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
