"""Moments that the user has marked. They follow a video when its file moves, or changes but shows the same."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.paths import resolve
from shotfind.engine.store import files, marks
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.files import KnownFile, Presence
from shotfind.engine.store.marks import StoredMark
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.video import still_shows


@dataclass(frozen=True)
class Mark:
    video: Path
    time: float
    start: float
    end: float
    # The library fills these two in. `changed`: the file no longer shows what was marked.
    state: Presence = field(default="present", compare=False)
    copies: tuple[Path, ...] = field(default=(), compare=False)  # other files that hold the same video


class Marks:
    """One kind of mark, in the order of marking."""

    def __init__(
        self, kind: marks.Kind, folder: Path, catalogue: Callable[[], Catalogue], snapshot: Callable[[], Snapshot]
    ) -> None:
        self._kind, self._folder, self._catalogue, self._snapshot = kind, folder, catalogue, snapshot

    def __iter__(self) -> Iterator[Mark]:
        for stored, copies in marks.of_kind(self._catalogue(), self._kind):
            states = {Path(copy.path): self._state(stored, copy) for copy in copies}
            best = min(states, key=lambda path: ("present", "offline", "changed").index(states[path]))
            others = tuple(path for path, state in states.items() if path != best and state != "changed")
            yield Mark(best, stored.time, stored.start, stored.end, states[best], others)

    def add(self, mark: Mark) -> None:
        """Add a mark, or give the one at that frame these in and out points."""
        if not (0 <= mark.start <= mark.end < math.inf and 0 <= mark.time < math.inf):
            raise ShotfindError(f"a mark cannot be at {mark.time} s and run from {mark.start} s to {mark.end} s")
        with self._changing() as catalogue:
            stored = self._stored(catalogue, mark)
            video = stored.video if stored else files.video_at(catalogue, resolve(mark.video))
            if video is None:
                raise ShotfindError(f"{mark.video} is not in the library: index it first")
            time = stored.time if stored else float(mark.time)
            marks.put(catalogue, self._kind, video, time, float(mark.start), float(mark.end))

    def remove(self, mark: Mark) -> None:
        with self._changing() as catalogue:
            if stored := self._stored(catalogue, mark, or_any=True):
                marks.delete(catalogue, stored.id)
            elif files.video_at(catalogue, resolve(mark.video)) is None:
                raise ShotfindError(f"{mark.video} is not in the library: index it first")

    @contextmanager
    def _changing(self) -> Iterator[Catalogue]:
        """A connection of its own, so that searches go on while it waits for an indexer's commit."""
        with closing(Catalogue(self._folder)) as catalogue:
            if catalogue.is_old:
                catalogue.lock_and_upgrade()
            yield catalogue
            catalogue.commit()

    def _stored(self, catalogue: Catalogue, mark: Mark, or_any: bool = False) -> StoredMark | None:
        """A file that was replaced may have two marks at one time: on what it showed, and on what it shows."""
        path = resolve(mark.video)
        found = marks.at(catalogue, self._kind, path, float(mark.time))
        for stored, is_former in sorted(found, key=lambda pair: pair[1] != (mark.state == "changed")):
            if not is_former or or_any or mark.state == "changed" or self._shows(stored, path):
                return stored
        return None

    def _state(self, stored: StoredMark, copy: KnownFile) -> Presence:
        presence = copy.presence()
        if presence == "changed":
            return "present" if self._shows(stored, copy.path) else "changed"
        return "changed" if copy.size == marks.FORMER_FILE else presence

    def _shows(self, stored: StoredMark, path: str) -> bool:
        return still_shows(self._snapshot(), stored.video, Path(path), stored.start, stored.end)
