"""`shotfind export`."""

from __future__ import annotations

import os
import stat
import sys
from pathlib import Path
from typing import Annotated

import typer

from shotfind.engine import EXPORT_SUFFIXES, Clip, ExportFormat, Library, export_clips, fetch_command, read_clips
from shotfind.tui.cli.conventions import DONE, NOTHING_OR_FAILED, LibraryFolder, say
from shotfind.tui.printable import counted, printable


def export(
    format: Annotated[
        ExportFormat | None, typer.Option(help="What to write. Default: what --to ends in, or clips.")
    ] = None,
    to: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A folder or a file. Default: ~/shotfind-exports.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")] = False,
    basket: Annotated[bool, typer.Option("--basket", help="Export the marked hits, whatever stdin is.")] = False,
    library: LibraryFolder = None,
) -> int:
    """Export the marked hits, or the JSON lines of `search` or `similar` that are piped in."""
    # A search without hits pipes in nothing, which must not export the basket instead.
    piped = not basket and not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)
    if piped:
        clips = read_clips(sys.stdin.buffer)
    else:
        clips = [Clip(mark.video, mark.start, mark.end, mark.time) for mark in Library(library).basket]
    if not clips:
        hint = "stdin has no hits; --basket takes the marked ones" if piped else "mark hits in the app, or pipe some in"
        say(f"nothing to export: {hint}")
        return NOTHING_OR_FAILED
    try:
        paths = export_clips(clips, format or _format_for(to), to, overwrite, _show_progress)
    finally:
        _show("")
    print(*map(printable, paths), sep="\n")
    say(f"Exported {counted(len(clips), 'hit' if piped else 'marked hit')} to {counted(len(paths), 'file')}.")
    if command := fetch_command(paths):
        say(f"To fetch, run on your own machine: {command}")
    return DONE


def _format_for(to: Path | None) -> ExportFormat:
    """One .mp4 can only mean the joined clips."""
    by_suffix = {suffix: format for format, suffix in EXPORT_SUFFIXES.items() if format != "clips"}
    return by_suffix.get(to.suffix.lower(), "clips") if to and not to.is_dir() else "clips"


def _show_progress(fraction: float) -> None:
    _show(f"exporting {fraction:.0%}")


def _show(status: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{status}\x1b[K", end="", file=sys.stderr, flush=True)
