"""`shotfind [PATH...]`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from shotfind.engine import Library, ShotfindError
from shotfind.tui.cli.conventions import DONE, LibraryFolder


def app(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...")] = None,
    library: LibraryFolder = None,
) -> int:
    """Open the app (the default). PATHs are added, indexed in the background, and limit the search."""
    opened = Library(library)
    places = [path.expanduser().resolve() for path in paths or []]
    for place in places:
        if not place.exists() and not opened.knows(place):
            raise ShotfindError(f"{place} does not exist, and is no command: see `shotfind --help`")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ShotfindError("the app needs a terminal: use `ssh -t`, or `shotfind search` in scripts")

    from shotfind.tui.launch import run_app

    run_app(opened, places)
    return DONE
