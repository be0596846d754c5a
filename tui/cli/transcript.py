"""`shotfind transcript`."""

from __future__ import annotations

import io
import sys
from pathlib import Path
from typing import Annotated, get_args

import typer

from shotfind.engine import (
    Library,
    ShotfindError,
    Source,
    TranscriptFormat,
    absolute,
    format_transcript,
    subtitle_track,
)
from shotfind.tui.cli.conventions import DONE, NOTHING_OR_FAILED, AsJson, LibraryFolder, say

_NAMES = "said", "written", *get_args(Source)


def transcript(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="The path of an indexed video.")],
    format: Annotated[TranscriptFormat | None, typer.Option(help="Default: text.")] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Only these lines: {', '.join(_NAMES)}. May be repeated."),
    ] = None,
    as_json: AsJson = False,
    library: LibraryFolder = None,
) -> int:
    """Print all that is said and written in a video."""
    if as_json and format not in (None, "json"):
        raise ShotfindError(f"--json and --format {format} both give the format: use one of them")
    for name in set(source or ()) - set(_NAMES):
        raise ShotfindError(f"there is no source {name!r}: use {', '.join(_NAMES)}")
    format = "json" if as_json else format or "text"
    lines = Library(library).video(absolute(video)).lines()
    if source:
        lines = [line for line in lines if line.source in source or line.kind in source]
    elif format in ("srt", "vtt"):
        lines = subtitle_track(lines)
    written = format_transcript(lines, format)
    if format != "text" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: players expect it
    print(written, end="")
    if not lines:
        say(f"{video} has no such lines: `index --speech` transcribes, and `index --screen-text` reads the screen")
    return DONE if lines else NOTHING_OR_FAILED
