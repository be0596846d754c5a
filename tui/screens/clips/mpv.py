"""Opens a video in a window of its own."""

import os
import shutil
import sys
from pathlib import Path
from subprocess import DEVNULL, Popen
from threading import Thread

from shotfind.engine import ShotfindError
from shotfind.tui.state.archive import Archive


def _has_display() -> bool:
    if sys.platform in ("darwin", "win32"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def open_in_mpv(video: Path, time: float) -> None:
    """Returns at once, and the window outlives the app."""
    if not _has_display():
        raise ShotfindError("there is no display for mpv: play it in the terminal, or export it")
    if (mpv := shutil.which("mpv")) is None:
        raise ShotfindError("mpv is not installed: install it, or play this in the terminal")
    if not video.exists():
        raise ShotfindError(f"{video} is offline: connect its drive")
    options = ["--no-terminal", "--force-window", "--hr-seek=yes", f"--start={time:.3f}"]
    command = [mpv, *options, "--", str(video.absolute())]
    try:
        window = Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
    except OSError as error:
        raise ShotfindError(f"cannot start {mpv}: {error.strerror}") from error
    Thread(target=window.wait, daemon=True).start()


def play_in_mpv(archive: Archive, video: Path, start: float, end: float) -> None:
    """From `start`, unless the file no longer shows that stretch."""
    archive.file_jobs.submit("mpv", lambda: open_in_mpv(archive.unchanged_video(video, start, end).path, start))
