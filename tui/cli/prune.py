"""`shotfind prune`."""

from __future__ import annotations

import sys
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from shotfind.engine import Library, ShotfindError
from shotfind.tui.cli.conventions import DONE, LibraryFolder, say
from shotfind.tui.printable import counted, printable


def prune(
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH", help="A folder or a video.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    library: LibraryFolder = None,
) -> int:
    """Forget files that are gone, or all under PATH. Their space is reclaimed, and no video is touched."""
    opened, what = Library(library), ""

    def confirm(files: list[Path]) -> bool:
        nonlocal what
        print(*map(printable, files), sep="\n", flush=True)
        doomed = set(files)
        marks = [mark for mark in chain(*opened.baskets, opened.seen) if doomed >= {mark.video, *mark.copies}]
        what = counted(len(files), "file") + (f" and {counted(len(marks), 'mark')}" if marks else "")
        if yes:
            return True
        print(f"Forget {what}? [y/N] ", end="", file=sys.stderr, flush=True)
        answer = sys.stdin.readline() if sys.stdin else ""
        if not answer:
            say("")
            raise ShotfindError("no answer, so nothing was forgotten: add --yes in scripts")
        return answer.strip().lower() in ("y", "yes")

    say_once = cache(lambda who: say(f"waiting for {who} to give way"))
    forgotten = opened.prune(paths or (), confirm, say_once)
    say(f"Forgot {what}." if forgotten else "Nothing was forgotten.")
    return DONE
