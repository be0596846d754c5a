"""`shotfind export`."""

from __future__ import annotations

import os
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from shotfind.engine import (
    EXPORT_SUFFIXES,
    Clip,
    ExportFormat,
    Library,
    ShotfindError,
    absolute,
    export_clips,
    fetch_command,
    read_clips,
)
from shotfind.tui.cli.conventions import DONE, NOTHING_OR_FAILED, LibraryFolder, say, show_status
from shotfind.tui.printable import clock, counted, printable


def export(
    format: Annotated[
        ExportFormat | None, typer.Option(help="What to write. Default: what --to ends in, or clips.")
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="PATH", help="A folder or a file. Default: ~/shotfind-exports.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")] = False,
    basket: Annotated[bool, typer.Option("--basket", help="Export the marked hits, whatever stdin is.")] = False,
    library: LibraryFolder = None,
) -> int:
    """Export the marked hits, or the JSON lines of `search` or `similar` that are piped in."""
    # A search without hits pipes in nothing, which must not export the basket instead.
    piped = not basket and sys.stdin is not None and not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)
    opened = Library(library)
    clips, left_out = _piped_hits(opened) if piped else _marked_hits(opened)
    for clip in left_out:
        say(f"left out {clock(clip.start)}–{clock(clip.end)} of {clip.video}: it has changed since it was indexed")
    if not clips:
        hint = "stdin has no hits; --basket takes the marked ones" if piped else "mark hits in the app, or pipe some in"
        say("nothing to export" if left_out else f"nothing to export: {hint}")
        return NOTHING_OR_FAILED
    with _hang_up_interrupts():
        try:
            paths = export_clips(clips, format or _format_for(to), to, overwrite, _show_progress)
        finally:
            show_status("")
    print(*map(printable, paths), sep="\n")
    say(f"Exported {counted(len(clips), 'hit' if piped else 'marked hit')} to {counted(len(paths), 'file')}.")
    if command := fetch_command(paths):
        say(f"To fetch, run on your own machine: {command}")
    return NOTHING_OR_FAILED if left_out else DONE


def _marked_hits(library: Library) -> tuple[list[Clip], list[Clip]]:
    """Those to export, and those whose file no longer shows them."""
    kept, changed = list[Clip](), list[Clip]()
    for mark in library.basket:
        (changed if mark.state == "changed" else kept).append(Clip(mark.video, mark.start, mark.end, mark.time))
    return kept, changed


def _piped_hits(library: Library) -> tuple[list[Clip], list[Clip]]:
    """Those to export, and those whose file no longer shows them."""
    kept, changed = list[Clip](), list[Clip]()
    for clip in read_clips(sys.stdin.buffer):
        (changed if _has_changed(library, clip) else kept).append(clip)
    return kept, changed


def _has_changed(library: Library, clip: Clip) -> bool:
    try:
        video = library.video(clip.video)
    except ShotfindError:  # any file can be exported, whether or not it is indexed
        return False
    try:
        video.check_source(clip.start, clip.end)
    except ShotfindError:
        return os.path.exists(clip.video)  # an offline video can still be listed
    return False


def _format_for(to: str | None) -> ExportFormat:
    """One .mp4 can only mean the joined clips."""
    if not to or to.endswith("/") or os.path.isdir(absolute(to)):
        return "clips"
    by_suffix = {suffix: format for format, suffix in EXPORT_SUFFIXES.items() if format != "clips"}
    return by_suffix.get(Path(to).suffix.lower(), "clips")


@contextmanager
def _hang_up_interrupts() -> Iterator[None]:
    """Losing the terminal then removes the unfinished file, as Ctrl-C does. Under nohup the export goes on."""
    before = signal.getsignal(signal.SIGHUP)
    if before != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _interrupt_once)
    try:
        yield
    finally:
        signal.signal(signal.SIGHUP, before)


def _interrupt_once(*_: object) -> None:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the shell sends a second, which would cut the clearing up short
    raise KeyboardInterrupt


def _show_progress(fraction: float) -> None:
    show_status(f"exporting {fraction:.0%}")
