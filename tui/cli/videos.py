"""`shotfind videos`."""

from __future__ import annotations

from shotfind.engine import Library
from shotfind.tui.cli.conventions import DONE, AsJson, LibraryFolder, empty_library, print_json, say
from shotfind.tui.printable import clock, printable


def videos(as_json: AsJson = False, library: LibraryFolder = None) -> int:
    """List every known file, with its state."""
    opened = Library(library)
    files = opened.files()
    for file in files:
        if as_json:
            print_json(vars(file))
        else:
            length = clock(file.duration) if file.duration else "-"
            reason = f"  ({file.reason})" if file.reason else ""
            print(printable(f"{file.state:8}{length:>9}  {file.video}{reason}"))
    if not files:
        say(empty_library(opened))
    return DONE
