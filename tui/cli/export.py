"""`shotfind export`."""

from __future__ import annotations

import os
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

from shotfind.engine import (
    EXPORT_ENDINGS,
    Basket,
    Clip,
    ExportFormat,
    Library,
    Mark,
    ShotfindError,
    absolute,
    export_clips,
    fetch_command,
    read_clips,
    with_words,
)
from shotfind.tui.cli.conventions import DONE, NOTHING_OR_FAILED, LibraryFolder, say, show_status
from shotfind.tui.printable import counted, printable, span

_CURRENT = "\0"  # stands in for the name after a bare --basket; no argument can hold it
_LARGEST_LIST = 64 << 20  # bytes

Format = Annotated[ExportFormat | None, typer.Option(help="What to write. Default: what --to ends in, or clips.")]
To = Annotated[str | None, typer.Option(metavar="PATH", help="A folder or a file. Default: ~/shotfind-exports.")]
Handles = Annotated[float, typer.Option(metavar="SECONDS", help="Add this much at both ends of each clip.")]
FilesName = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="For files and timelines. Default: the basket's.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]


def export_basket(
    basket: Annotated[str | None, typer.Argument(metavar="NAME", help="Default: the current basket.")] = None,
    format: Format = None,
    to: To = None,
    handles: Handles = 0,
    name: FilesName = None,
    overwrite: Overwrite = False,
    library: LibraryFolder = None,
) -> int:
    """Export a basket, as `shotfind export --basket` does."""
    return export(None, format, to, handles, name, overwrite, _CURRENT if basket is None else basket, library)


def export(
    file: Annotated[str | None, typer.Argument(metavar="FILE", help="A JSON or CSV list of clips.")] = None,
    format: Format = None,
    to: To = None,
    handles: Handles = 0,
    name: FilesName = None,
    overwrite: Overwrite = False,
    basket: Annotated[
        str | None, typer.Option(metavar="[NAME]", help="Export this basket, or the current one, whatever stdin is.")
    ] = None,
    library: LibraryFolder = None,
) -> int:
    """Export a basket, a list of clips, or piped-in hits.

    Hits are the JSON lines of `search` or `similar`.
    """
    if file is not None and basket is not None:
        raise ShotfindError(f"give either the list {file} or --basket")
    opened, format = Library(library), format or _format_for(to)
    # A search without hits pipes in nothing, which must not export the basket instead.
    is_piped = sys.stdin is not None and not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)
    if basket is None and (file is not None or is_piped):
        chosen = _from_list(opened, "-" if file is None else file)
    else:
        chosen = _from_basket(opened.basket if basket is None or basket == _CURRENT else opened.baskets[basket])
    for clip in chosen.changed:
        say(f"left out {span(clip.start, clip.end)} of {clip.video}: it has changed since it was indexed")
    if not chosen.clips:
        say("nothing to export" if chosen.changed else f"nothing to export: {chosen.hint}")
        return NOTHING_OR_FAILED
    clips = [_with_words(opened, clip) for clip in chosen.clips] if format == "sheet" else chosen.clips
    name, remarks = chosen.name if name is None else name, list[str]()
    with _hang_up_interrupts():
        try:
            paths = export_clips(
                clips, format, to, overwrite, _show_progress, name=name, handles=handles, on_remark=remarks.append
            )
        finally:
            show_status("")
    print(*map(printable, paths), sep="\n")
    for remark in remarks:
        say(remark)
    say(f"Exported {counted(len(clips), chosen.noun)} to {counted(len(paths), 'file')}.")
    if command := fetch_command(paths):
        say(f"To fetch, run on your own machine: {command}")
    return NOTHING_OR_FAILED if chosen.changed else DONE


def with_basket_named(arguments: list[str]) -> list[str]:
    """Typer has no option whose value may be left out."""
    if arguments[:1] != ["export"]:
        return arguments
    return [
        f"--basket={_CURRENT}" if argument == "--basket" and following.startswith("-") else argument
        for argument, following in pairwise([*arguments, "-"])
    ]


def clips_in_list(file: str, basket_option: str) -> list[Clip]:
    """`-` is stdin. A file that is not there may have been meant for a basket, whose name follows `basket_option`."""
    if file == "-":
        return read_clips(sys.stdin.buffer if sys.stdin else ())
    try:
        with (path := absolute(file)).open("rb") as stream:
            if path.stat().st_size > _LARGEST_LIST:
                raise ShotfindError("it is too large for a list of clips")
            return read_clips(stream)
    except OSError as error:
        advice = f"give a list of clips, or a basket with {basket_option}"
        raise ShotfindError(f"cannot read {file} ({error.strerror}): {advice}") from error
    except ShotfindError as error:
        raise ShotfindError(f"{file}: {error}") from error


@dataclass
class _Chosen:
    name: str
    noun: str
    hint: str  # for when there is nothing
    clips: list[Clip] = field(default_factory=list)
    changed: list[Clip | Mark] = field(default_factory=list)  # their files no longer show them


def _from_basket(basket: Basket) -> _Chosen:
    chosen = _Chosen(basket.name, "marked hit", f"the basket {basket.name!r} is empty; mark hits, or pipe some in")
    for mark in basket:
        if mark.state == "changed":
            chosen.changed.append(mark)
        else:
            chosen.clips.append(mark.clip)
    return chosen


def _from_list(library: Library, file: str) -> _Chosen:
    if file == "-":
        chosen = _Chosen("", "hit", "stdin has no hits; --basket takes the marked ones")
    else:
        chosen = _Chosen(Path(file).stem if os.path.isfile(file) else "", "clip", f"{file} lists no clips")
    for clip in clips_in_list(file, "--basket"):
        (chosen.changed if _has_changed(library, clip) else chosen.clips).append(clip)
    return chosen


def _with_words(library: Library, clip: Clip) -> Clip:
    with suppress(ShotfindError):  # the video is not indexed
        return with_words(clip, library.video(clip.video).lines(clip.start, clip.end))
    return clip


def _has_changed(library: Library, clip: Clip) -> bool:
    try:
        video = library.video(clip.video)
    except ShotfindError:  # any file can be exported, whether or not it is indexed
        return False
    try:
        video.check_source(clip.start, clip.end, may_be_offline=True)  # then it can still be listed
    except ShotfindError:
        return True
    return False


def _format_for(to: str | None) -> ExportFormat:
    """One video can only mean the joined clips."""
    if not to or to.endswith("/") or os.path.isdir(absolute(to)):
        return "clips"
    formats = (format for format, endings in EXPORT_ENDINGS.items() if Path(to).suffix.lower() in endings)
    return next((format for format in formats if format != "copy"), "clips")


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
