"""Forgetting files. Nothing else ever removes a video from a library."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing import scan
from shotfind.engine.store import files
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.compaction import compact
from shotfind.engine.store.writer import writing


def prune(folder: Path, paths: Sequence[str | Path], confirm: Callable[[list[Path]], bool]) -> list[Path]:
    """Forget the files under `paths`, or with no paths those that are offline, if `confirm` agrees."""
    places = [files.resolve(path) for path in paths]
    with closing(Catalogue(folder)) as catalogue:
        known, roots = files.listing(catalogue), scan.known_roots(catalogue)
    for path, place in zip(paths, places, strict=True):
        names = (*roots, *(str(file.video) for file in known))
        if not str(path) or not any(files.is_under(name, place) for name in names):
            raise ShotfindError(f"the library has nothing under {path}: `shotfind videos` lists what it has")
    if places:
        doomed = [file.video for file in known if any(files.is_under(str(file.video), p) for p in places)]
    else:
        doomed = [file.video for file in known if file.state == "offline"]
    if not catalogue.exists or (doomed and not confirm(doomed)):
        return []
    with writing(folder) as writer:
        writer.catalogue.change_many("DELETE FROM files WHERE path = ?", [(os.fsencode(p),) for p in doomed])
        for place in places:
            scan.exclude_from_rescans(writer.catalogue, place)
        compact(writer)
    return doomed
