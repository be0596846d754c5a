"""A moment that the user has marked. It follows its video when the file moves, or changes but shows the same."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip
from shotfind.engine.paths import resolve
from shotfind.engine.search.results import Hit
from shotfind.engine.store import marks, videos
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.files import Presence
from shotfind.engine.store.marks import StoredMark
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.video import still_shows

SAME_TIME = 0.001  # seconds


@dataclass(frozen=True)
class Mark:
    video: Path
    time: float
    start: float
    end: float
    note: str = ""
    # The library fills these in. `changed`: the file no longer shows what was marked.
    state: Presence = field(default="present", compare=False)
    copies: tuple[Path, ...] = field(default=(), compare=False)  # other files that hold the same video
    id: int = field(default=0, compare=False, repr=False)  # tells apart two clips of a basket that share a frame

    @classmethod
    def of(cls, found: Mark | Hit | Clip) -> Mark:
        if isinstance(found, Mark):
            return found
        return cls(found.video, found.time, found.start, found.end, found.note if isinstance(found, Clip) else "")

    @property
    def by_video_and_time(self) -> tuple[str, Path, float, float]:
        """A key to sort by."""
        return str(self.video).casefold(), self.video, self.start, self.end

    @property
    def clip(self) -> Clip:
        """Raises if it is `changed`, since its times would now cut out other footage."""
        if self.state == "changed":
            raise ShotfindError(f"{self.video} no longer shows what was marked at {self.time:g} s: leave that clip out")
        return Clip(self.video, self.start, self.end, self.time, self.note)


def checked(row: StoredMark) -> StoredMark:
    """With its numbers and its note as SQLite can hold them."""
    if not (0 <= row.start <= row.end < math.inf and 0 <= row.time < math.inf):
        raise ShotfindError(f"a mark cannot be at {row.time} s and run from {row.start} s to {row.end} s")
    note = row.note.encode(errors="replace").decode()
    return row._replace(time=float(row.time), start=float(row.start), end=float(row.end), note=note)


@dataclass(frozen=True)
class MarkedVideos:
    """Turns marks on files into rows on videos, and back."""

    catalogue: Callable[[], Catalogue]  # the library's
    snapshot: Callable[[], Snapshot]

    def listed(self, rows: Iterable[StoredMark]) -> Iterator[Mark]:
        presences = cache(partial(self._presences, self.catalogue()))
        for row in rows:
            states: dict[Path, Presence] = {
                Path(path): "present" if presence == "changed" and self._shows(row, path) else presence
                for path, presence in presences(row.fingerprint, row.former_path).items()
            }
            best = min(states, key=lambda path: ("present", "offline", "changed").index(states[path]))
            others = tuple(path for path, state in states.items() if path != best and state != "changed")
            yield Mark(best, row.time, row.start, row.end, row.note, states[best], others, row.id)

    def new_row(self, mark: Mark) -> StoredMark:
        path = resolve(mark.video)
        if (fingerprint := marks.fingerprint_at(self.catalogue(), path)) is None:
            raise ShotfindError(f"{mark.video} is not in the library: index it first")
        times = mark.time, mark.start, mark.end
        return checked(StoredMark(0, fingerprint, os.fsencode(path), *times, mark.note, 0, float(mark.start)))

    def on_file(self, mark: Mark, rows: Iterable[StoredMark], or_gone: bool = False) -> list[StoredMark]:
        """The rows that the mark's file shows, or with `or_gone` once showed. The one that it means comes first.

        A file that was replaced may have two marks at one time: on what it showed, and on what it shows.
        """
        path, is_changed = resolve(mark.video), mark.state == "changed"
        held, name = marks.fingerprint_at(self.catalogue(), path), os.fsencode(path)
        found = [
            row
            for row in rows
            if row.fingerprint == held
            or (row.former_path == name and (or_gone or is_changed or row.id == mark.id or self._shows(row, path)))
        ]
        return sorted(
            found,
            key=lambda row: (row.id != mark.id, (row.fingerprint != held) != is_changed, row.start != mark.start),
        )

    @staticmethod
    def _presences(catalogue: Catalogue, fingerprint: bytes, former_path: bytes | None) -> dict[str, Presence]:
        held = {file.path: file.presence() for file in marks.files_of(catalogue, fingerprint)}
        return held or {os.fsdecode(former_path or b""): "changed"}

    def _shows(self, row: StoredMark, path: str) -> bool:
        video = videos.with_fingerprint(self.catalogue(), row.fingerprint)
        return video is not None and still_shows(self.snapshot(), video, Path(path), row.start, row.end)
