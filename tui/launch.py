"""Starts the app."""

import gc
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Thread

from shotfind.engine import Library
from shotfind.tui.settings import read_settings
from shotfind.tui.terminal.detection import detect

_EXIT_SECONDS = 5


def _favor_latency() -> None:
    os.environ.setdefault("TEXTUAL_FPS", "120")  # a change waits for the next frame
    sys.setswitchinterval(0.001)  # so long a key waits for a thread that draws
    # Cached cells are so many that a collection delays a key, so the app collects while the user rests.
    gc.set_threshold(100_000, 20, 0)  # for a user who never does


def run_app(library: Library, paths: Sequence[Path]) -> None:
    """`paths` are added to the library, indexed in the background, and limit the search."""
    settings = read_settings()
    terminal = detect(settings.graphics, settings.colors)
    _favor_latency()
    from shotfind.tui.app import ShotfindApp  # only now: Textual reads the environment as it is imported

    app = ShotfindApp(library, paths, terminal, settings)

    def exit_regardless() -> None:
        """An orderly exit can block for ever on a terminal that has gone."""
        time.sleep(_EXIT_SECONDS)
        app.session.close()
        os._exit(1)

    def end(number: int, _: object) -> None:
        """A lost terminal is no reason to stop indexing."""
        app.session.exporter.cancel()
        app.call_later(app.leave, keep_indexing=number == signal.SIGHUP)
        Thread(target=exit_regardless, daemon=True).start()

    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, end)
    gc.freeze()
    try:
        app.run()
    finally:
        app.session.close()
    with suppress(OSError):  # the terminal may have gone
        if any(run.is_indexing for run in library.runs):
            print("Indexing goes on in the background: see `shotfind status`.", file=sys.stderr)
    if app.bugs:
        print("shotfind met errors of its own. Please report them:", *app.bugs.values(), sep="\n\n", file=sys.stderr)
    if app.return_code != 0:
        raise SystemExit(1)
