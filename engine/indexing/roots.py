"""The places that a library looks through, and those that it keeps out of."""

from __future__ import annotations

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.options import IndexOptions
from shotfind.engine.paths import is_under, lasting, resolve
from shotfind.engine.store.catalogue import Catalogue


def roots_to_scan(catalogue: Catalogue, paths: Sequence[str | Path], rebuild: bool) -> list[str]:
    """Those given; with none, or for a rebuild, also those that the library knows."""
    known = known_roots(catalogue)
    if not paths and not known:
        raise ShotfindError("the library has no folders yet: name a folder or a file to index")
    for path in paths:
        if not str(path) or not (os.path.exists(resolve(path)) or resolve(path) in known):
            raise ShotfindError(f"{path} does not exist: check the path, and that its drive is mounted")
    return sorted({*map(resolve, paths), *(known if rebuild or not paths else ())})


def known_roots(catalogue: Catalogue) -> list[str]:
    return [os.fsdecode(path) for (path,) in catalogue.query("SELECT path FROM roots ORDER BY path")]


def remember(catalogue: Catalogue, paths: Sequence[str | Path], options: IndexOptions) -> None:
    """Store the roots and exclusions for later runs. Naming a folder that was pruned brings it back."""
    roots = set(map(resolve, paths))
    if new := [(os.fsencode(root),) for root in roots - set(known_roots(catalogue))]:
        catalogue.change_many("INSERT INTO roots VALUES (?)", new)
    before = catalogue.setting("exclude", [])
    lifted = {*map(lasting, options.include), *map(glob.escape, roots)}
    exclude = sorted({*before} - lifted | {*map(lasting, options.exclude)})
    if exclude != before:
        catalogue.set("exclude", exclude)


def forget(catalogue: Catalogue, place: str) -> None:
    """Drop the roots under `place`, and keep a root above it from bringing it back."""
    roots = known_roots(catalogue)
    dropped = [(os.fsencode(root),) for root in roots if is_under(root, place)]
    catalogue.change_many("DELETE FROM roots WHERE path = ?", dropped)
    if any(is_under(place, root) for root in roots if root != place):
        catalogue.set("exclude", sorted({*catalogue.setting("exclude", []), glob.escape(place)}))
