"""`shotfind [PATH...]`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from shotfind.engine import Library, ShotfindError, resolve
from shotfind.tui.cli.conventions import DONE, LibraryFolder


def app(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH", help="A folder or a video.")] = None,
    library: LibraryFolder = None,
) -> int:
    """Open the app (the default). PATHs are added, indexed in the background, and limit the search."""
    opened = Library(library)
    resolved = [Path(resolve(path)) for path in paths or []]
    for path in resolved:
        if not path.exists() and not opened.knows(path):
            raise ShotfindError(f"{path} does not exist, and is no command: see `shotfind --help`")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ShotfindError("the app needs a terminal: use `ssh -t`, or `shotfind search` in scripts")

    from shotfind.tui.launch import run_app

    run_app(opened, resolved)
    return DONE
