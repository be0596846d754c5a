"""One poster for each video. All files are sorted and matched in memory, and only those listed are looked at."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.archive.listing import Listing, Poster
from shotfind.engine.archive.poster_frames import poster_rows
from shotfind.engine.errors import ShotfindError
from shotfind.engine.media.dates import recording_day
from shotfind.engine.models.model import Model
from shotfind.engine.paths import path_matcher
from shotfind.engine.search.filters import RowFilter
from shotfind.engine.search.names.matching import SCATTERED, NameIndex, typed_words
from shotfind.engine.search.names.names import Names
from shotfind.engine.search.query.query import Filters, Query
from shotfind.engine.search.query.wording import NameFilter, read_names
from shotfind.engine.search.rankers.ranker import cached
from shotfind.engine.search.results import Hit
from shotfind.engine.search.searcher import Searcher
from shotfind.engine.store import files
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.snapshot import Rows, Snapshot

Order = Literal["folder", "date", "name"]
ORDERS: tuple[Order, ...] = get_args(Order)


class Posters:
    """Files are numbered as in the snapshot, and those without key-frames follow."""

    def __init__(self, snapshot: Snapshot, model: Model, searcher: Searcher) -> None:
        self._snapshot, self._searcher, self._names = snapshot, searcher, Names(snapshot)
        self._unread = sorted(set(files.all_paths(snapshot.catalogue)).difference(snapshot.paths))
        self._paths = (*snapshot.paths, *self._unread)
        self._videos = np.append(snapshot.file_videos, -1 - np.arange(len(self._unread)))
        self._allowed = cached(_allowed, snapshot, RowFilter(snapshot, model), self._unread, size=2)

    def listing(self, query: Query, top: int, order: Order, reaching: Path | None) -> Listing:
        if order not in ORDERS:
            raise ShotfindError(f"there is no order {order!r}: choose from {', '.join(ORDERS)}")
        wanted, rows = self._allowed(query.filters)
        chosen = self._by_date if order == "date" else _by_name(self._paths, order == "folder")
        chosen, chapters = chosen[wanted[chosen]], []
        if any(names := read_names(query.text)):
            chapters = self._chapters(query, names, top)
            chosen = self._named(chosen, names, or_scattered=not chapters)
        listed = chosen[np.sort(np.unique(self._videos[chosen], return_index=True)[1])]
        if reaching and str(reaching) in self._paths:
            video = self._videos[self._paths.index(str(reaching))]
            top = max([top, *(np.flatnonzero(self._videos[listed] == video) + 1).tolist()])
        hits = *self._posters(listed[:top], chosen, rows), *chapters
        return Listing(hits[:top], ranked=False, total=len(listed) + len(chapters))

    @cached_property
    def _by_date(self) -> Rows:
        """The newest first."""
        days = self._days(None)
        numbers = np.array([days.get(path, date.min).toordinal() for path in self._paths], np.int64)
        by_folder = _by_name(self._paths, True)
        return np.asarray(by_folder[np.argsort(-numbers[by_folder], kind="stable")])

    def _days(self, paths: Sequence[str] | None) -> dict[str, date]:
        known = files.dates(self._snapshot.catalogue, paths)
        return {path: recording_day(tagged, path, changed) for _, tagged, path, changed in known}

    @cached_property
    def _name_index(self) -> NameIndex:
        return self._names.index_with(self._unread)

    def _named(self, chosen: Rows, names: NameFilter, or_scattered: bool) -> Rows:
        """The closest first. Names that have the letters only scattered are listed if there are no better ones."""
        index = self._name_index
        for name in names.unwanted:
            if words := typed_words(name):
                chosen = chosen[~np.all([index.holding(word) for word in words], axis=0)[chosen]]
        looseness = np.zeros(len(chosen))
        for word in typed_words(" ".join(names.wanted)):
            of_word = index.looseness(word)[chosen]
            fits = of_word < SCATTERED
            fits = np.isfinite(of_word) if or_scattered and not fits.any() else fits
            chosen, looseness = chosen[fits], (looseness + of_word)[fits]
        return chosen[np.argsort(looseness, kind="stable")]

    def _chapters(self, query: Query, names: NameFilter, top: int) -> list[Hit]:
        if not (names.wanted and self._names.in_chapters(names.wanted)):
            return []
        return [hit for hit in self._searcher.search(query, top) if hit.source == "chapter"]

    def _posters(self, listed: Rows, chosen: Rows, allowed: Rows) -> list[Poster]:
        snapshot, videos = self._snapshot, self._videos[listed]
        times = np.zeros(len(listed))
        times[videos >= 0] = snapshot.take(TIME, poster_rows(snapshot, videos[videos >= 0], allowed))
        paths = [self._best_copy(file, chosen) for file in listed.tolist()]
        known = {str(file.video): file for file in files.listing(snapshot.catalogue, paths)}
        days = self._days(paths)
        return [
            _poster(known[path], time, days[path], has_frames=video >= 0)
            for path, time, video in zip(paths, times.tolist(), videos.tolist(), strict=True)
            if path in known and path in days  # unless it has been forgotten since the snapshot
        ]

    def _best_copy(self, file: int, chosen: Rows) -> str:
        """Of the chosen files that hold its video, one that is there."""
        path, video = self._paths[file], int(self._videos[file])
        if video < 0 or len(copies := self._snapshot.copies(video)) == 1:
            return path
        paths = {self._paths[other] for other in chosen[self._videos[chosen] == video].tolist()}
        best = files.best_copy(sorted(copies, key=lambda copy: copy.path != path), paths.__contains__)
        return str(best[0]) if best else path


def _poster(file: files.VideoFile, time: float, day: date, has_frames: bool) -> Poster:
    key_frames = file.key_frames if has_frames else 0
    time, end = (time, max(file.duration or 0, time)) if key_frames else (0.0, 0.0)
    whole = Hit(file.video, time, 0.0, end, 0.0, (time,), file.state == "offline")
    return Poster(**vars(whole), state=file.state, reason=file.reason, recorded=day, key_frames=key_frames)


def _allowed(
    snapshot: Snapshot, row_filter: RowFilter, unread: Sequence[str], filters: Filters
) -> tuple[NDArray[np.bool_], Rows]:
    """A mask of the files to list, and the rows that may be their posters."""
    rows = np.flatnonzero(row_filter.allowed_rows(filters))
    has_rows = rows.searchsorted(snapshot.end_rows) > rows.searchsorted(snapshot.first_rows)
    may_list_unread = not (filters.inverted or filters.recorded_from or filters.recorded_until)
    wanted = np.append(has_rows[snapshot.file_videos], np.full(len(unread), may_list_unread))
    if filters.inside and not filters.inverted:
        wanted &= np.fromiter(map(path_matcher(filters.inside, snapshot.roots), (*snapshot.paths, *unread)), bool)
    return wanted, rows


@lru_cache(2)  # outlives snapshots, which change far more often than names
def _by_name(paths: tuple[str, ...], by_folder: bool) -> Rows:
    """As people count: take 9 comes before Take 10. A folder's own files come before its subfolders."""
    parts = (path.rpartition("/") for path in paths)
    text = "\0".join(f"{folder}/\1{name}" if by_folder else name for folder, _, name in parts)
    pieces = re.split(r"([0-9]+)", text.casefold().replace("/", "\2"))
    pieces[1::2] = [digits.zfill(20) for digits in pieces[1::2]]
    return np.array(sorted(range(len(paths)), key="".join(pieces).split("\0").__getitem__), np.int64)
