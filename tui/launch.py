"""Starts the app."""

import os
import signal
from collections.abc import Sequence
from pathlib import Path

from shotfind.engine import Library
from shotfind.tui.pixels.terminal import detect
from shotfind.tui.settings import read_settings


def run_app(library: Library, paths: Sequence[Path]) -> None:
    """`paths` are added to the library, indexed in the background, and limit the search."""
    settings = read_settings()
    terminal = detect(settings.graphics, settings.colors)
    os.environ.setdefault("TEXTUAL_FPS", "120")  # a change waits for the next frame
    from shotfind.tui.app import ShotfindApp  # only now: Textual reads the environment as it is imported

    app = ShotfindApp(library, paths, terminal, settings)
    for ending in (signal.SIGTERM, signal.SIGHUP):  # an orderly exit also stops the indexer
        signal.signal(ending, lambda *_: app.call_later(app.action_quit))
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
