"""Starts the app."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from shotfind.engine import Library
from shotfind.tui.settings import read_settings
from shotfind.tui.terminal.detection import detect

_EXIT_SECONDS = 5


def _favor_latency() -> None:
    os.environ.setdefault("TEXTUAL_FPS", "120")  # a change waits for the next frame
    sys.setswitchinterval(0.001)  # so long a key waits for a thread that draws
    gc.set_threshold(100_000, 20, 100)  # the cached cells are many, and hold no cycles


def run_app(library: Library, paths: Sequence[Path]) -> None:
    """`paths` are added to the library, indexed in the background, and limit the search."""
    settings = read_settings()
    terminal = detect(settings.graphics, settings.colors)
    _favor_latency()
    from shotfind.tui.app import ShotfindApp  # only now: Textual reads the environment as it is imported

    app = ShotfindApp(library, paths, terminal, settings)

    def end(*_: object) -> None:
        """An orderly exit stores marks and stops the indexer, but can block for ever on a terminal that has gone."""
        signal.alarm(_EXIT_SECONDS)
        app.call_later(app.action_quit)

    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, end)
    gc.freeze()
    app.run()
    if app.return_code:
        raise SystemExit(app.return_code)
