"""What all commands share. Results go to stdout; progress and messages go to stderr."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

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
Top = Annotated[int, typer.Option("--top", metavar="N", min=1, help="How many results.")]


def say(message: object) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def print_json(fields: Mapping[str, object], flush: bool = False) -> None:
    """Paths become strings. The output is ASCII, so any file name survives any locale and terminal."""
    rounded = {name: round(value, 6) if isinstance(value, float) else value for name, value in fields.items()}
    print(json.dumps(rounded, default=str), flush=flush)
