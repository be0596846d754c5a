"""Finds the files that need work. Unchanged files cost one `stat` each."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shotfind.engine.indexing.tally import Tally
from shotfind.engine.media.discovery import FoundFile, find_videos
from shotfind.engine.paths import is_under
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.files import record_links


class Scan(NamedTuple):
    found: list[FoundFile]
    due: list[FoundFile]  # new, changed or unfinished


class _Known(NamedTuple):
    stamp: tuple[int, ...]  # size, mtime and ctime
    failure: str | None
    decoded: bool | None
    spans_done: int | None
    key_frames: int | None


def scan(catalogue: Catalogue, roots: Sequence[str], tally: Tally) -> Scan:
    """New files are entered as pending. A changed one keeps its entry until its hash says what it now holds."""
    known = {
        os.fsdecode(path): _Known((size, mtime_ns, ctime_ns), *rest)
        for path, size, mtime_ns, ctime_ns, *rest in catalogue.query(
            "SELECT path, size, mtime_ns, ctime_ns, failure, decoded, spans_done, key_frames"
            " FROM files LEFT JOIN videos ON id = video"
        )
    }
    present = {root for root in roots if os.path.exists(root)}
    tally.notes += [f"{root} is not there: its videos are offline" for root in roots if root not in present]
    links: dict[str, str] = {}
    exclude = catalogue.setting("exclude", [])
    found = list(find_videos(map(Path, sorted(present)), exclude, tally.notes.append, links.__setitem__))
    record_links(catalogue, links)
    if new := [(os.fsencode(file.path), *file[1:]) for file in found if file.path not in known]:
        catalogue.change_many("INSERT INTO files (path, size, mtime_ns, ctime_ns) VALUES (?, ?, ?, ?)", new)
    for path in known.keys() - {file.path for file in found}:
        if not (known[path].decoded or known[path].failure) and any(is_under(path, root) for root in present):
            _stop_waiting_for(catalogue, path, known[path])

    due = [file for file in found if _is_due(file, known.get(file.path), named=file.path in present)]
    half_done = {path for path, was in known.items() if was.spans_done}
    due.sort(key=lambda file: file.path not in half_done)  # it can go on only if it comes first
    return Scan(found, due)


def _is_due(file: FoundFile, was: _Known | None, named: bool) -> bool:
    # A new ctime alone is mostly a chmod, but may be an edit that kept the date: the hash will tell.
    if was is None or was.stamp != file[1:]:
        return True
    return named if was.failure else not was.decoded


def _stop_waiting_for(catalogue: Catalogue, path: str, was: _Known) -> None:
    """An unfinished file that has been excluded since would otherwise stay pending for ever."""
    if not os.path.exists(path):
        return
    if not was.key_frames:
        catalogue.change("DELETE FROM files WHERE path = ?", os.fsencode(path))
    elif not was.spans_done:  # it waited only for a rebuild
        catalogue.change(
            "UPDATE videos SET decoded = 1 WHERE id = (SELECT video FROM files WHERE path = ?)", os.fsencode(path)
        )
