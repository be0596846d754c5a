"""Moments that the user has marked. They follow a video when its file moves."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from shotfind.engine.errors import ShotfindError
from shotfind.engine.paths import resolve
from shotfind.engine.store import files
from shotfind.engine.store.catalogue import Catalogue


@dataclass(frozen=True)
class Mark:
    video: Path
    time: float
    start: float
    end: float
    # The library fills these two in. `changed`: the file no longer shows what was marked.
    state: files.Presence = field(default="present", compare=False)
    copies: tuple[Path, ...] = field(default=(), compare=False)  # other files that hold the same video


class Marks:
    """One kind of mark, in the order of marking."""

    def __init__(self, catalogue: Callable[[], Catalogue], kind: Literal["basket", "seen"]) -> None:
        self._catalogue = catalogue
        self._kind = kind

    def __iter__(self) -> Iterator[Mark]:
        catalogue = self._catalogue()
        rows = catalogue.query("SELECT video, time, start, end FROM marks WHERE kind = ? ORDER BY rowid", self._kind)
        for video_id, *times in rows:
            if copies := files.copies(catalogue, video_id):
                best = files.best_copy(copies)
                path = best[0] if best else Path(copies[0].path)
                state: files.Presence = "changed" if not best else "offline" if best[1] else "present"
                others = tuple(Path(copy.path) for copy in copies if Path(copy.path) != path)
                yield Mark(path, times[0], times[1], times[2], state, others)

    def add(self, mark: Mark) -> None:
        """Add a mark, or give the one at that frame these in and out points."""
        if not 0 <= mark.start <= mark.end:
            raise ShotfindError(f"a mark cannot run from {mark.start} s to {mark.end} s")
        self._catalogue().query(
            "INSERT INTO marks VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET start = excluded.start, end = excluded.end",
            *(self._kind, self._video_id(mark), float(mark.time), float(mark.start), float(mark.end)),
        )

    def remove(self, mark: Mark) -> None:
        self._catalogue().query(
            "DELETE FROM marks WHERE kind = ? AND video = ? AND abs(time - ?) < 0.001",
            *(self._kind, self._video_id(mark), float(mark.time)),
        )

    def _video_id(self, mark: Mark) -> int:
        path = os.fsencode(resolve(mark.video))
        found = self._catalogue().query("SELECT video FROM files WHERE path = ? AND video NOT NULL", path)
        if not found:
            raise ShotfindError(f"{mark.video} is not in the library: index it first")
        return int(found[0][0])
