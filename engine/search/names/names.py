"""Which videos and chapters have the words of `in:holiday` in their names."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.line import Kind, Line, Source
from shotfind.engine.paths import folders_above
from shotfind.engine.search.names.matching import NameIndex, typed_words
from shotfind.engine.search.query.wording import NameFilter
from shotfind.engine.search.words.mentions import Passage
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.snapshot import Rows, Snapshot
from shotfind.engine.store.words.titles import titles

_index_of = lru_cache(3)(NameIndex)  # outlives snapshots, which change far more often than names


class Named(NamedTuple):
    """A video or a chapter as a hit. It stands in a ranking as a `Mention` does."""

    line: Line
    words: tuple[tuple[str, bool], ...]  # each with whether it is a prefix
    row: int
    kind: Kind = "titled"

    def passage(self, catalogue: Catalogue) -> Passage:
        return Passage(self.line, _places(self.line.text, self.words))


class _Found(NamedTuple):
    files: NDArray[np.bool_]
    chapters: NDArray[np.bool_]
    words: tuple[tuple[str, bool], ...]


class Names:
    """A file's name is its path from the folder that was indexed, with its title tag. A chapter adds its own title."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def allowed_rows(self, names: NameFilter) -> NDArray[np.bool_]:
        allowed = self._rows(self._find(names.wanted)) if names.wanted else self._snapshot.live.copy()
        for name in names.unwanted:
            allowed &= ~self._rows(self._find([name], or_prefix=False))
        return allowed

    def listed(self, wanted: Sequence[str], allowed: NDArray[np.bool_], top: int) -> list[Named]:
        """The videos and the chapters so named that have a row `allowed`, by path and time."""
        snapshot, found, chapters = self._snapshot, self._find(wanted), self._chapters
        videos, first_copies = np.unique(snapshot.file_videos[found.files], return_index=True)
        numbers = np.concatenate([np.flatnonzero(found.files)[first_copies], np.flatnonzero(found.chapters)])
        owners = np.concatenate([videos, chapters.videos[found.chapters]])
        starts = np.concatenate([np.full(len(videos), -1), chapters.starts[found.chapters]])
        listed: list[Named] = []
        for position in np.lexsort((starts, snapshot.path_order[owners])).tolist():
            video, number, is_chapter = owners[position], numbers[position], position >= len(videos)
            whole = range(snapshot.first_rows[video], snapshot.end_rows[video])
            rows = self._chapter_rows(number) if is_chapter else whole
            if len(open_rows := np.flatnonzero(allowed[rows.start : rows.stop])):
                row = rows.start + int(open_rows[len(open_rows) // 2])
                listed.append(self._named(video, number, is_chapter, found.words, row))
                if len(listed) == top:
                    break
        return listed

    def exist(self, wanted: Sequence[str]) -> bool:
        found = self._find(wanted)
        return bool(found.files.any() or found.chapters.any())

    def in_chapters(self, wanted: Sequence[str]) -> bool:
        return bool(self._chapters.texts and self._find(wanted).chapters.any())

    def index_with(self, more_paths: Sequence[str]) -> NameIndex:
        """Of the snapshot's files, and then these."""
        files = zip(self._short_paths, self._snapshot.file_videos.tolist(), strict=True)
        names = [f"{path} {self._titles.get(video, '')}" for path, video in files]
        return _index_of((*names, *self._shortened(more_paths)))

    def paths(self, wanted: Sequence[str]) -> set[str]:
        """The files so named."""
        return {self._snapshot.paths[file] for file in np.flatnonzero(self._find(wanted).files)}

    def _find(self, names: Sequence[str], or_prefix: bool = True) -> _Found:
        """A word that no name has is taken for the start of one, so that hits show while it is typed."""
        snapshot, chapters = self._snapshot, self._chapters
        typed, words = typed_words(" ".join(names)), []
        files, in_chapters = np.full(self._file_index.count, bool(typed)), np.ones(len(chapters.texts), bool)
        in_own_title = np.zeros(len(chapters.texts), bool)
        for word in typed:
            for as_prefix in (False, or_prefix):
                has_word, title_has_word = (one.holding(word, as_prefix) for one in (self._file_index, chapters.names))
                if has_word.any() or title_has_word.any():
                    break
            words.append((word, as_prefix))
            files &= has_word
            in_chapters &= title_has_word | np.isin(chapters.videos, snapshot.file_videos[has_word])
            in_own_title |= title_has_word
        return _Found(files, in_chapters & in_own_title, tuple(words))

    def _rows(self, found: _Found) -> NDArray[np.bool_]:
        snapshot = self._snapshot
        rows = snapshot.rows_of(np.isin(np.arange(len(snapshot.video_ids)), snapshot.file_videos[found.files]))
        for span in map(self._chapter_rows, np.flatnonzero(found.chapters).tolist()):
            rows[span.start : span.stop] = True
        return rows

    def _chapter_rows(self, number: int) -> range:
        chapters = self._chapters
        return self._snapshot.rows_between(chapters.videos[number], chapters.starts[number], chapters.ends[number])

    def _named(self, video: int, number: int, is_chapter: bool, words: tuple[tuple[str, bool], ...], row: int) -> Named:
        snapshot, chapters = self._snapshot, self._chapters
        source: Source
        if is_chapter:
            start, end, text, source = chapters.starts[number], chapters.ends[number], chapters.texts[number], "chapter"
        else:
            start, end, title = 0, snapshot.durations[video], self._titles.get(video, "")
            text, source = (title, "title") if title and _places(title, words) else (self._short_paths[number], "name")
        shown_at = ((0, float(snapshot.column(TIME)[row])),)  # a start is often black
        return Named(Line(float(start), float(end), text, source, shown_at), words, row)

    @cached_property
    def _short_paths(self) -> list[str]:
        return self._shortened(self._snapshot.paths)

    def _shortened(self, paths: Sequence[str]) -> list[str]:
        above = folders_above(self._snapshot.roots)

        @cache
        def skipped(folder: str) -> int:
            outwards = (folder, *map(str, Path(folder).parents))
            return len(os.path.join(next((one for one in outwards if one in above), "/"), ""))

        return [path[skipped(path.rpartition("/")[0] or "/") :] for path in paths]

    @cached_property
    def _titles(self) -> dict[int, str]:
        return {video: text for video, _, _, text in _stored(self._snapshot, "title")}

    @cached_property
    def _file_index(self) -> NameIndex:
        return self.index_with(())

    @cached_property
    def _chapters(self) -> _Chapters:
        rows = _stored(self._snapshot, "chapter")
        videos, starts, ends = np.array([row[:3] for row in rows]).reshape(-1, 3).T
        texts = tuple(row[3] for row in rows)
        return _Chapters(videos.astype(np.int64), starts, ends, texts, _index_of(texts))


class _Chapters(NamedTuple):
    videos: Rows
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    texts: tuple[str, ...]
    names: NameIndex


def _stored(snapshot: Snapshot, source: Source) -> list[tuple[int, float, float, str]]:
    """With the snapshot's numbers of the videos in place of their ids."""
    numbers = {video_id: number for number, video_id in enumerate(snapshot.video_ids.tolist())}
    return [(numbers[row[0]], *row[1:]) for row in titles(snapshot.catalogue, source) if row[0] in numbers]


def _places(text: str, words: Sequence[tuple[str, bool]]) -> tuple[tuple[int, int], ...]:
    index = NameIndex([text])
    return tuple(sorted({span for word in words for span in index.spans(*word)}))
