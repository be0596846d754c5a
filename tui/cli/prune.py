"""`shotfind prune`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from shotfind.engine import Library, ShotfindError
from shotfind.tui.cli.conventions import DONE, LibraryFolder, say
from shotfind.tui.printable import counted, printable


def prune(
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    library: LibraryFolder = None,
) -> int:
    """Forget files that are gone, or all under PATH, and reclaim their space. No video is touched."""

    def confirm(files: list[Path]) -> bool:
        print(*map(printable, files), sep="\n", flush=True)
        if yes:
            return True
        print(
            f"Forget {counted(len(files), 'file')}, and their marks? [y/N] ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        answer = sys.stdin.readline()
        if not answer:
            say("")
            raise ShotfindError("no answer, so nothing was forgotten: add --yes in scripts")
        return answer.strip().lower() in ("y", "yes")

    forgotten = Library(library).prune(paths or (), confirm)
    say(f"Forgot {counted(len(forgotten), 'file')}." if forgotten else "Nothing was forgotten.")
    return DONE
