"""What all commands share. Results go to stdout; progress and messages go to stderr."""

from __future__ import annotations

import glob
import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from shotfind.engine import Library, ShotfindError
from shotfind.tui.printable import printable

DONE, NOTHING_OR_FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141

LibraryFolder = Annotated[
    Path | None,
    typer.Option(
        "--library",
        metavar="DIR",
        help="The library's folder. Default: $SHOTFIND_LIBRARY, or your data folder.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="One JSON object a line.")]
Inside = Annotated[list[str] | None, typer.Option("--in", metavar="PATH", help="Only in this file, folder or glob.")]
Top = Annotated[int, typer.Option("--top", metavar="N", min=1, help="How many results.")]


def check_inside(library: Library, patterns: Sequence[str]) -> None:
    """A mistyped `--in` must not pass for a search without hits."""
    for pattern in patterns:
        if not pattern:
            raise ShotfindError("--in is empty: give a file, a folder or a glob")
        if library.has_files(pattern):
            continue
        if not (glob.has_magic(pattern) or os.path.exists(os.path.expanduser(pattern))):
            raise ShotfindError(f"--in {pattern}: no such file or folder, here or in the library")
        say(f"nothing in {pattern} has been indexed")


def empty_library(library: Library) -> str:
    """It names the folder, which may have been mistyped."""
    return f"the library is empty ({library.folder}): run `shotfind index FOLDER`"


def say(message: object) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show_status(status: str) -> None:
    """On one line of a terminal, in place of the last. An empty one clears it."""
    if sys.stderr.isatty():
        print(f"\r{status}\x1b[K", end="", file=sys.stderr, flush=True)


def print_json(fields: Mapping[str, object], flush: bool = False) -> None:
    """Paths become strings. The output is ASCII, so any file name survives any locale and terminal."""
    rounded = {name: round(value, 6) if isinstance(value, float) else value for name, value in fields.items()}
    print(json.dumps(rounded, default=str), flush=flush)
