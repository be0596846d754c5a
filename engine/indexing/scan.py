"""Looks through the library's folders for files that are new or changed. Any other file costs one `stat`."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.analyses.subtitles import SubtitleFiles, describe_sidecars
from shotfind.engine.indexing.identity import Traits
from shotfind.engine.indexing.options import IndexOptions
from shotfind.engine.media.discovery import FoundFile, find_videos
from shotfind.engine.media.sidecars import sidecars
from shotfind.engine.paths import is_under, lasting, resolve
from shotfind.engine.store import files, results
from shotfind.engine.store.catalogue import Catalogue


class Changes(NamedTuple):
    """In what the catalogue notes of files, besides their content."""

    links: dict[str, str]
    sidecars: dict[str, str]
    excluded: dict[str, bool]
    dropped: list[str]  # files that were excluded, deleted or moved before they gave any key-frames


class Scan(NamedTuple):
    found: int  # files
    known: dict[int, list[FoundFile]]  # by video: the files that still hold it
    to_identify: list[tuple[FoundFile, Traits | None]]  # each with its traits, if only its ctime is new
    new: list[FoundFile]
    retried: list[int]  # videos
    changes: Changes


def check_paths(catalogue: Catalogue, paths: Sequence[str | Path]) -> None:
    known = files.roots(catalogue)
    if not paths and not known:
        raise ShotfindError("the library has no folders yet: name a folder or a file to index")
    for path in paths:
        if not str(path) or not (os.path.exists(resolve(path)) or resolve(path) in known):
            raise ShotfindError(f"{path} does not exist: check the path, and that its drive is mounted")


def current_roots(catalogue: Catalogue, paths: Sequence[str]) -> list[str]:
    """Those of a run's paths that have not been pruned since; for a run with none, all that the library knows."""
    known = files.roots(catalogue)
    return sorted({*known} & {*paths}) if paths else known


def remember_roots(catalogue: Catalogue, paths: Sequence[str | Path], options: IndexOptions) -> None:
    """Store the roots and exclusions for later runs. Naming a folder that was pruned brings it back."""
    roots = set(map(resolve, paths))
    files.set_roots(catalogue, roots.union(files.roots(catalogue)))
    lifted = {*map(lasting, options.include), *map(glob.escape, roots)}
    catalogue.set("exclude", sorted({*catalogue.setting("exclude", [])} - lifted | {*map(lasting, options.exclude)}))


def forget_roots(catalogue: Catalogue, path: str) -> None:
    """Drop the roots under `path`, and keep the others, and their symlinks, from bringing it back."""
    roots = [root for root in files.roots(catalogue) if not is_under(root, path)]
    files.set_roots(catalogue, roots)
    if any(is_under(path, one) or is_under(one, path) for one in files.with_linked(catalogue, roots)):
        catalogue.set("exclude", sorted({*catalogue.setting("exclude", []), glob.escape(path)}))


def scan(
    catalogue: Catalogue,
    roots: Sequence[str],
    is_retried: Callable[[str], bool] = lambda _: False,
    on_note: Callable[[str], None] = lambda _: None,
) -> Scan:
    """It writes nothing. A file that has failed for good is passed over, unless it `is_retried`."""
    present = {root for root in roots if os.path.exists(root)}
    for root in sorted(set(roots) - present):
        on_note(f"{root} is not there: its videos are offline")
    links: dict[str, str] = {}
    exclude = catalogue.setting("exclude", [])
    found = {file.path: file for file in find_videos(map(Path, sorted(present)), exclude, on_note, links.__setitem__)}
    beside = {path: describe_sidecars(names) for path, names in sidecars(found).items()}
    entries = files.entries(catalogue)
    missed = [path for path in entries.keys() - found.keys() if any(is_under(path, root) for root in present)]
    excluded = [path for path in missed if not entries[path].excluded and os.path.exists(path)]

    known: dict[int, list[FoundFile]] = {}
    to_identify: list[tuple[FoundFile, Traits | None]] = []
    retried = []
    for path, file in found.items():
        entry, stamp, is_named = entries.get(path), files.stamp(*file[1:]), is_retried(path)
        if entry and entry.video is not None and entry[:3] == stamp and not entry.tries:
            known.setdefault(entry.video, []).append(file)
            retried += [entry.video] if is_named else []
        elif not entry or entry.ctime_ns != stamp[2] or is_named or entry.tries < results.MAX_TRIES:
            to_identify.append((file, Traits(entry.sample, entry.inode) if entry and entry[:2] == stamp[:2] else None))
    noted = {
        path: text for path, text in beside.items() if text != (entries[path].sidecars if path in entries else "[]")
    }
    returned = [path for path in found if path in entries and entries[path].excluded]
    new_links = dict(links.items() - files.links(catalogue).items())
    exclusions = dict.fromkeys(excluded, True) | dict.fromkeys(returned, False)
    changes = Changes(new_links, noted, exclusions, files.without_key_frames(catalogue, missed))
    new = [file for path, file in found.items() if path not in entries]
    return Scan(len(found), known, to_identify, new, retried, changes)


def store(catalogue: Catalogue, scanned: Scan) -> None:
    """New files are entered as pending. A changed one keeps its entry until its hash says what it now holds."""
    links, noted, excluded, dropped = scanned.changes
    files.record_links(catalogue, links)
    files.add(catalogue, scanned.new)
    files.set_each(catalogue, "sidecars", noted)
    results.redo(catalogue, SubtitleFiles.name, [video for path in noted if (video := files.video_at(catalogue, path))])
    results.try_again(catalogue, scanned.retried)
    files.set_each(catalogue, "excluded", excluded)
    files.remove(catalogue, dropped)
