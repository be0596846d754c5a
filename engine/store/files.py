"""The files that a library knows, and what has become of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from shotfind.engine.paths import resolve
from shotfind.engine.store.catalogue import Catalogue

State = Literal["ready", "pending", "partial", "failed", "offline"]
Presence = Literal["present", "offline", "changed"]


class KnownFile(NamedTuple):
    path: str
    size: int
    mtime_ns: int

    def presence(self) -> Presence:
        """Asked of the disk each time, since drives come and go between runs of the indexer."""
        try:
            status = os.stat(self.path)
        except OSError:
            return "offline"
        return "present" if (status.st_size, status.st_mtime_ns) == (self.size, self.mtime_ns) else "changed"


@dataclass(frozen=True)
class VideoFile:
    video: Path
    state: State
    reason: str | None
    duration: float | None
    key_frames: int


def record_links(catalogue: Catalogue, links: dict[str, str]) -> None:
    pairs = {(os.fsencode(link), os.fsencode(target)) for link, target in links.items()}
    if new := pairs - set(catalogue.query("SELECT path, target FROM links")):
        catalogue.change_many("INSERT OR REPLACE INTO links VALUES (?, ?)", new)


def with_linked(catalogue: Catalogue, places: Sequence[str]) -> tuple[str, ...]:
    """The places, and what the symlinks inside them lead to."""
    reached, waiting = dict.fromkeys(places), [resolve(place) for place in places]
    while waiting:
        for (target,) in catalogue.query(
            "SELECT target FROM links WHERE path > ? AND path < ?", *_inside(waiting.pop())
        ):
            if os.fsdecode(target) not in reached:
                reached[os.fsdecode(target)] = None
                waiting.append(os.fsdecode(target))
    return tuple(reached)


def forget_links(catalogue: Catalogue, place: str) -> None:
    catalogue.change("DELETE FROM links WHERE path > ? AND path < ?", *_inside(place))


def _inside(folder: str) -> tuple[bytes, bytes]:
    """Every path in the folder sorts between these two, as "0" is the character after "/"."""
    name = os.fsencode(folder).rstrip(b"/")
    return name + b"/", name + b"0"


def any_under(catalogue: Catalogue, place: str) -> bool:
    found = "SELECT 1 FROM files WHERE path = ? OR path > ? AND path < ? LIMIT 1"
    return any(catalogue.query(found, os.fsencode(one), *_inside(one)) for one in with_linked(catalogue, [place]))


def copies(catalogue: Catalogue, video_id: int) -> list[KnownFile]:
    rows = catalogue.query("SELECT path, size, mtime_ns FROM files WHERE video = ? ORDER BY path", video_id)
    return [KnownFile(os.fsdecode(path), size, mtime_ns) for path, size, mtime_ns in rows]


def best_copy(files: list[KnownFile], wanted: Callable[[str], bool] = lambda _: True) -> tuple[Path, bool] | None:
    """The path to show for a video, and whether it is offline. None if all its files have changed."""
    offline = None
    for file in files:
        presence = file.presence() if wanted(file.path) else None
        if presence == "present":
            return Path(file.path), False
        if presence == "offline":
            offline = offline or (Path(file.path), True)
    return offline


def listing(catalogue: Catalogue) -> list[VideoFile]:
    rows = catalogue.query(
        "SELECT path, size, mtime_ns, failure, damage, duration, key_frames,"
        " decoded AND id NOT IN (SELECT video FROM spool)"
        " FROM files LEFT JOIN videos ON id = video ORDER BY path"
    )
    listed = []
    for path, size, mtime_ns, failure, damage, duration, key_frames, finished in rows:
        file = KnownFile(os.fsdecode(path), size, mtime_ns)
        presence = file.presence()
        if presence == "changed":
            listed.append(VideoFile(Path(file.path), "pending", "changed since it was indexed", None, 0))
            continue
        state: State = "ready"
        reason = failure or damage
        if presence == "offline":
            state, reason = "offline", "the file is not there"
        elif failure:
            state = "failed"
        elif not finished:
            state = "pending"
        elif damage:
            state = "partial"
        listed.append(VideoFile(Path(file.path), state, reason, duration or None, key_frames or 0))
    return listed
