"""Where a phrase is said or written: as arrays for ranking, and one at a time for showing."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.line import Kind, Line, ends_sentence
from shotfind.engine.search.words.phrase import Phrase
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.snapshot import Rows, Snapshot
from shotfind.engine.store.words import lines
from shotfind.engine.store.words.mentions import Pattern, matching
from shotfind.engine.store.words.spelling import has_marks, with_marks, words_in

_SAME_MARKS = 0.5  # nats more, for a line that also has the accents or vowel marks that were typed
_SENTENCE_LINES = 3  # on either side of a subtitle, within which its sentence must begin and end
_SENTENCE_PAUSE = 1.0  # seconds; after a longer one, a subtitle begins anew
_SLIDE_LINES = 60


class Passage(NamedTuple):
    """The sentence, or the text on screen, that holds a mention."""

    line: Line
    positions: tuple[tuple[int, int], ...]  # of the match, in its text

    @property
    def time(self) -> float:
        return self.line.time_of(self.positions[0][0] if self.positions else 0)


class Mention(NamedTuple):
    line_id: int
    kind: Kind
    pattern: Pattern
    row: int  # the first key-frame that goes with it

    def passage(self, catalogue: Catalogue) -> Passage | None:
        """None if an indexer has just replaced the line."""
        near = lines.with_neighbours(catalogue, self.line_id, _SENTENCE_LINES if self.kind == "said" else 0)
        if 0 not in near:
            return None
        if self.kind == "written" and not self._positions(near[0]):
            near = lines.with_neighbours(catalogue, self.line_id, _SLIDE_LINES)
        longer = ((at, near[0].followed_by(near[at])) for at in sorted(near) if at > 0)
        last, line = next(
            ((at, one) for at, one in chain([(0, near[0])], longer) if self._positions(one)), (0, near[0])
        )
        positions = self._positions(line)
        if line.source in ("embedded", "sidecar"):
            before, after = _rest_of_sentence(near, last)
            length = len(line.text)
            for earlier in before:
                line = earlier.followed_by(line)
            positions = [(start + len(line.text) - length, end + len(line.text) - length) for start, end in positions]
            for later in after:
                line = line.followed_by(later)
        return Passage(line, tuple(positions))

    def _positions(self, line: Line) -> list[tuple[int, int]]:
        return self.pattern.positions(words_in(line.text))


@dataclass(frozen=True, eq=False)
class Mentions:
    """The lines that match a phrase. Each array has a value for each of them."""

    patterns: list[tuple[float, Kind, Pattern]]
    unread_nats: float  # what the best of the lines that were not read may be worth; 0 if all were
    line_ids: Rows
    matched: Rows  # the best of `patterns` that it matches
    nats: NDArray[np.float32]
    videos: Rows
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    first_rows: Rows  # the key-frames on show meanwhile
    end_rows: Rows

    def __getitem__(self, number: int) -> Mention:
        _, kind, pattern = self.patterns[self.matched[number]]
        return Mention(int(self.line_ids[number]), kind, pattern, int(self.first_rows[number]))

    def at(self, row: int) -> list[int]:
        """The numbers of those that go with a key-frame."""
        return list(np.flatnonzero((self.first_rows <= row) & (row < self.end_rows)).tolist())


def find_mentions(
    snapshot: Snapshot, phrase: Phrase, limit: int = -1, first_videos: Rows | None = None, are_all: bool = False
) -> Mentions:
    """A pattern that matches `limit` lines gives just those, or else all that it matches in the `first_videos`.

    Worse patterns are then left untried, unless those videos `are_all` that matter.
    """
    patterns, marked = phrase.patterns(snapshot.catalogue), has_marks(phrase.words) and with_marks(phrase.words)
    found, unread_nats = [np.empty((0, 6))], 0.0  # id, video, start, end, pattern, nats
    for number, (nats, kind, pattern) in enumerate(patterns):
        if nats < unread_nats:
            break
        matches = partial(matching, snapshot.catalogue, kind, pattern, bool(marked))
        if len(rows := matches(limit)) == limit:
            rows = rows if first_videos is None else matches(videos=snapshot.video_ids[first_videos].tolist())
            unread_nats = 0 if are_all else nats
        found.append(np.full((len(rows), 6), [0, 0, 0, 0, number, nats]))
        if marked:
            found[-1][:, 5] += [_SAME_MARKS * (marked in with_marks(row[4])) for row in rows]
            rows = [row[:4] for row in rows]
        found[-1][:, :4] = np.array(rows).reshape(-1, 4)
    table = np.concatenate(found)
    table = table[np.unique(table[:, 0], return_index=True)[1]]
    by_id = np.argsort(snapshot.video_ids)
    videos = by_id[snapshot.video_ids.searchsorted(table[:, 1], sorter=by_id) % len(by_id)]
    is_shown = (snapshot.video_ids[videos] == table[:, 1]) & (table[:, 2] <= snapshot.durations[videos])
    videos, (ids, _, starts, ends, matched, worth) = videos[is_shown], table[is_shown].T
    first_rows, end_rows = _rows_from(snapshot, videos, starts), _rows_from(snapshot, videos, ends)
    first_rows = np.maximum(first_rows - (first_rows == end_rows), snapshot.first_rows[videos])  # none falls inside
    end_rows = np.maximum(end_rows, first_rows + 1)
    columns = ids.astype(np.int64), matched.astype(np.int64), worth.astype(np.float32), videos, starts, ends
    return Mentions(patterns, unread_nats, *columns, first_rows, end_rows)


def _rows_from(snapshot: Snapshot, videos: Rows, times: NDArray[np.float64]) -> Rows:
    """Each video's first row at or after its time, by one binary search for all."""
    low, high, column = snapshot.first_rows[videos], snapshot.end_rows[videos], snapshot.column(TIME)
    while (is_open := low < high).any():
        middle = (low + high - 1) // 2
        is_early = is_open & (column[middle] < times)
        low, high = np.where(is_early, middle + 1, low), np.where(is_open & ~is_early, middle, high)
    return low


def _rest_of_sentence(near: dict[int, Line], last: int) -> tuple[list[Line], list[Line]]:
    """The subtitles before 0 and after `last` that belong to their sentence, nearest first.

    There are none if it has no end nearby, as in captions without punctuation.
    """

    def goes_on(at: int) -> bool:
        if at not in near or at + 1 not in near or ends_sentence(near[at].text) or near[at + 1].text[0] in "-–[(♪":
            return False
        return -0.1 < near[at + 1].start - near[at].end < _SENTENCE_PAUSE

    first, final = 0, last
    while goes_on(first - 1):
        first -= 1
    while goes_on(final):
        final += 1
    if not ends_sentence(near[final].text) or first == -_SENTENCE_LINES:
        return [], []
    return [near[at] for at in range(-1, first - 1, -1)], [near[at] for at in range(last + 1, final + 1)]
