"""Forgetting files. Nothing else ever removes a video from a library."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing import roots
from shotfind.engine.paths import is_under, resolve
from shotfind.engine.store import files
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.compaction import compact
from shotfind.engine.store.writer import writing


def prune(folder: Path, paths: Sequence[str | Path], confirm: Callable[[list[Path]], bool]) -> list[Path]:
    """Forget the files under `paths`, or with no paths those that are offline, if `confirm` agrees."""
    with closing(Catalogue(folder)) as catalogue:
        known, known_roots = files.listing(catalogue), roots.known_roots(catalogue)
        named = [resolve(path) for path in paths]
        places = files.with_linked(catalogue, named)
        for path, place in zip(paths, named, strict=True):
            is_known = files.any_under(catalogue, place) or any(is_under(root, place) for root in known_roots)
            if not (str(path) and is_known):
                raise ShotfindError(f"the library has nothing under {path}: `shotfind videos` lists what it has")
    if places:
        doomed = [file.video for file in known if any(is_under(str(file.video), p) for p in places)]
    else:
        doomed = [file.video for file in known if file.state == "offline"]
    if not catalogue.exists or (doomed and not confirm(doomed)):
        return []
    with writing(folder) as writer:
        writer.catalogue.change_many("DELETE FROM files WHERE path = ?", [(os.fsencode(p),) for p in doomed])
        for place in named:
            roots.forget(writer.catalogue, place)
            files.forget_links(writer.catalogue, place)
        try:
            compact(writer)
        except OSError as error:
            raise ShotfindError(
                f"the files are forgotten, but their space could not be reclaimed ({error.strerror}): "
                "free some, then run `shotfind prune`"
            ) from error
    return doomed
