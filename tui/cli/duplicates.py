"""`shotfind duplicates`."""

from __future__ import annotations

from pathlib import Path

from shotfind.engine import Library
from shotfind.tui.cli.conventions import (
    DONE,
    NOTHING_OR_FAILED,
    AsJson,
    LibraryFolder,
    empty_library,
    print_json,
    say,
    show_status,
)
from shotfind.tui.printable import clock, printable, span


def duplicates(as_json: AsJson = False, library: LibraryFolder = None) -> int:
    """List identical files, re-encoded copies and reused footage. Nothing is deleted."""
    opened = Library(library)
    try:
        found = opened.duplicates(lambda fraction: show_status(f"comparing {fraction:.0%}"))
    finally:
        show_status("")
    for one in found:
        if as_json:
            print_json(vars(one))
        else:
            remark = " (hard link)" * one.hard_link
            if one.differs_at is not None:
                remark += f" (differs at {clock(one.differs_at)})"
            print(f"{one.kind:10}{one.score:.2f}  {_side(one.video, one.start, one.end, one.offline)}{remark}")
            print(f"{'':16}{_side(one.other, one.other_start, one.other_end, one.other_offline)}")
    if not found:
        say("no duplicates" if opened.files() else empty_library(opened))
    for note in found.notes:
        say(note)
    if any(one.offline or one.other_offline for one in found):
        say("Offline files stay listed. `shotfind prune` forgets those that were deleted.")
    return DONE if found else NOTHING_OR_FAILED


def _side(video: Path, start: float, end: float, offline: bool) -> str:
    return f"{span(start, end)}  {printable(video)}{' (offline)' * offline}"
