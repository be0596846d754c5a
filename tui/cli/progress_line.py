"""Indexing progress on stderr: one line that a terminal redraws, or a line now and then in a log."""

from __future__ import annotations

import os
import sys
import time

from shotfind.engine import Progress
from shotfind.tui.cli.conventions import say
from shotfind.tui.printable import percent_done, roughly

_LOG_SECONDS = 15
_VERBS = {
    "scan": "looking for videos",
    "decode": "decoding",
    "model": "running the model on each shot",
    "refine": "every shot is searchable; refining",
    "speech": "transcribing",
    "screen": "reading the screen",
    "watching": "watching for new videos",
}


class ProgressLine:
    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._logged: tuple[str, float] = ("scan", time.monotonic())

    def show(self, progress: Progress) -> None:
        if progress.warning:
            self.close()
            say(progress.warning)
        if progress.warning or progress.stage == "done":
            return
        if self._live:
            width = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
            print(f"\r{described(progress, progress.seconds_left)[:width]}\x1b[K", end="", file=sys.stderr, flush=True)
        elif progress.stage != self._logged[0] or time.monotonic() - self._logged[1] > _LOG_SECONDS:
            self._logged = progress.stage, time.monotonic()
            say(described(progress, progress.seconds_left))

    def close(self) -> None:
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def described(progress: Progress, seconds_left: float | None) -> str:
    if progress.stage not in _VERBS:
        return progress.message
    parts = [_VERBS[progress.stage]]
    if progress.stage_fraction is not None:
        parts[0] += f" {percent_done(progress.stage_fraction)}"
    if progress.stage in ("decode", "speech", "screen"):
        parts.append(f"{progress.files_done:,}/{progress.files_total:,} files")
        if progress.stage_fraction is None and progress.message:
            parts.append(progress.message)
    if progress.speed:
        parts.append(f"{progress.speed:,.{0 if progress.speed > 10 else 1}f}× real time")
    if seconds_left is not None:
        parts.append(f"{roughly(seconds_left)} left")
        parts.append(f"about {progress.expected_bytes / 1e6:,.0f} MB on disk")
    return " · ".join(["upgrading, searchable meanwhile"] * progress.upgrading + parts)
