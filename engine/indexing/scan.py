"""Finds the files that need work. Unchanged files cost one `stat` each."""

from __future__ import annotations

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.options import IndexOptions
from shotfind.engine.media.discovery import FoundFile, find_videos
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.files import is_under, resolve


class Scan(NamedTuple):
    found: list[FoundFile]
    due: list[FoundFile]  # new, changed or unfinished


class _Known(NamedTuple):
    size: int
    mtime_ns: int
    ctime_ns: int
    failure: str | None
    decoded: bool | None
    spans_done: int | None


def checked_roots(catalogue: Catalogue, paths: Sequence[str | Path]) -> list[str]:
    """The folders and files to look through: those given, or else those that the library knows."""
    known = known_roots(catalogue)
    if not paths and not known:
        raise ShotfindError("the library has no folders yet: name a folder or a file to index")
    for path in paths:
        if not str(path) or not (os.path.exists(resolve(path)) or resolve(path) in known):
            raise ShotfindError(f"{path} does not exist: check the path, and that its drive is mounted")
    return [resolve(path) for path in paths] or known


def known_roots(catalogue: Catalogue) -> list[str]:
    return [os.fsdecode(path) for (path,) in catalogue.query("SELECT path FROM roots ORDER BY path")]


def remember(catalogue: Catalogue, roots: Sequence[str], options: IndexOptions) -> None:
    """Store the roots and exclusions for later runs. Naming a folder that was pruned brings it back."""
    known = set(known_roots(catalogue))
    if new := [(os.fsencode(root),) for root in set(roots) - known]:
        catalogue.change_many("INSERT INTO roots VALUES (?)", new)
    before = catalogue.setting("exclude", [])
    lifted = {*map(_anchored, options.include), *map(glob.escape, roots)}
    exclude = sorted({*before} - lifted | {*map(_anchored, options.exclude)})
    if exclude != before:
        catalogue.set("exclude", exclude)


def scan(catalogue: Catalogue, roots: Sequence[str]) -> Scan:
    """Enter new files as pending, and part changed ones from their old rows. A failed file that is named is retried."""
    known = {
        os.fsdecode(path): _Known(*row)
        for path, *row in catalogue.query(
            "SELECT path, size, mtime_ns, ctime_ns, failure, decoded, spans_done"
            " FROM files LEFT JOIN videos ON id = video"
        )
    }
    present = [Path(root) for root in roots if os.path.exists(root)]
    found = list(find_videos(present, catalogue.setting("exclude", [])))
    due, rewritten, named = [], [], set(roots)
    for file in found:
        was = known.get(file.path)
        if was is None or (was.size, was.mtime_ns) != (file.size, file.mtime_ns):
            rewritten.append((os.fsencode(file.path), file.size, file.mtime_ns, file.ctime_ns))
        # A new ctime alone is mostly a chmod, but may be an edit that kept the date: the hash will tell.
        elif was.ctime_ns == file.ctime_ns and (was.decoded or (was.failure and file.path not in named)):
            continue
        due.append(file)
    if rewritten:
        catalogue.change_many(
            "INSERT OR REPLACE INTO files (path, size, mtime_ns, ctime_ns) VALUES (?, ?, ?, ?)", rewritten
        )
    half_done = {path for path, was in known.items() if was.spans_done}
    due.sort(key=lambda file: file.path not in half_done)  # it can go on only if it comes first
    return Scan(found, due)


def exclude_from_rescans(catalogue: Catalogue, path: str) -> None:
    """Drop the roots under `path`, and keep a root above it from bringing it back."""
    roots = known_roots(catalogue)
    dropped = [(os.fsencode(root),) for root in roots if is_under(root, path)]
    catalogue.change_many("DELETE FROM roots WHERE path = ?", dropped)
    if any(is_under(path, root) for root in roots if root != path):
        catalogue.set("exclude", sorted({*catalogue.setting("exclude", []), glob.escape(path)}))


def _anchored(pattern: str) -> str:
    """`./raw` and `videos/raw` mean the folder here, whatever directory a later run starts in."""
    pattern = pattern.rstrip(os.sep) or pattern
    names_a_place = os.sep in pattern and os.path.exists(resolve(pattern))
    return glob.escape(resolve(pattern)) if names_a_place else pattern
