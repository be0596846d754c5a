"""`shotfind duplicates`."""

from __future__ import annotations

from pathlib import Path

from shotfind.engine import Library
from shotfind.tui.cli.conventions import DONE, NOTHING_OR_FAILED, AsJson, LibraryFolder, print_json, say, show_status
from shotfind.tui.printable import counted, printable, span


def duplicates(as_json: AsJson = False, library: LibraryFolder = None) -> int:
    """List identical files, re-encoded copies and reused footage. Nothing is deleted."""
    opened = Library(library)
    files = opened.files()
    if not files:
        say("the library is empty: run `shotfind index FOLDER`")
        return NOTHING_OR_FAILED
    try:
        found = opened.duplicates(lambda fraction: show_status(f"comparing {fraction:.0%}"))
    finally:
        show_status("")
    for one in found:
        if as_json:
            print_json(vars(one))
        else:
            print(f"{one.kind:10}{one.score:.2f}  {_side(one.video, one.start, one.end, one.offline)}")
            print(f"{'':16}{_side(one.other, one.other_start, one.other_end, one.other_offline)}")
    if waiting := sum(file.state == "pending" and not file.key_frames for file in files):
        say(f"left out {counted(waiting, 'file')} that indexing has not reached")
    if not found:
        say("no duplicates")
    return DONE if found else NOTHING_OR_FAILED


def _side(video: Path, start: float, end: float, offline: bool) -> str:
    return f"{span(start, end)}  {printable(video)}{' (offline)' * offline}"
