"""The lines of the videos, and the FTS5 indexes of their words."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable, Sequence
from typing import Any

from shotfind.engine.line import KINDS, Kind, Line, Source, reading_order
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.words.spelling import fold

INDEXES: dict[Kind, str] = {"said": "words", "written": "written_words", "titled": "title_words"}
RUNS_ON_SECONDS = 2.0  # a pause shorter than this can fall inside a phrase
_SLOW_SOURCES: tuple[Source, ...] = "speech", "screen"  # worth keeping when a file changes but shows the same
_LINES_ON_SCREEN = 60  # that are looked through for the one that goes on from another
_LINE = "start, end, text, source, word_times, box"


def replace_lines(
    catalogue: Catalogue,
    video_id: int,
    source: Source,
    tracks: Iterable[Iterable[Line]],
    file: str | None = None,
    span: tuple[float, float] = (0, math.inf),
) -> None:
    """Store a source's lines in place of those that it gave before and that begin in the `span`."""
    origin, kind = (video_id, source, file and os.fsencode(file)), KINDS[source]
    catalogue.change(
        "DELETE FROM lines WHERE video = ? AND source = ? AND +file IS ? AND start >= ? AND start < ?",
        *(*origin, span[0] or -math.inf, span[1]),
    )
    for track in tracks:
        lines = sorted(track, key=reading_order)
        if kind == "written" and span[0]:
            lines = _prolong_earlier_lines(catalogue, video_id, lines, span[0])
        folded = [fold(line.text) for line in lines]
        for number, line in enumerate(lines):
            values = line.start, line.end, line.text, _as_json(line.word_times), _as_json(line.box)
            stored = catalogue.change("INSERT INTO lines VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *origin, *values)
            following = _following(lines, number)
            own, then = folded[number], "" if following is None else folded[following]
            catalogue.change(
                f"INSERT INTO {INDEXES[kind]} (rowid, own, next, both) VALUES (?, ?, ?, ?)",
                *(stored.lastrowid, own, then, f"{own} {then}"),
            )
        if kind == "written":
            words = sorted({word for text in folded for word in text.split()})
            catalogue.change_many("INSERT OR IGNORE INTO spellings VALUES (?, ?)", [(one, one[::-1]) for one in words])
        if lines:
            catalogue.set("new words", True)


def of_video(catalogue: Catalogue, video_id: int, start: float = -math.inf, end: float = math.inf) -> list[Line]:
    """The lines that begin by `end` and end after `start`, in reading order. Copies of a file give no line twice."""
    rows = catalogue.query(
        f"SELECT DISTINCT {_LINE} FROM lines WHERE video = ? AND start <= ? AND end > ?", video_id, end, start
    )
    return sorted(map(_line, rows), key=reading_order)


def sources(catalogue: Catalogue, video_id: int) -> frozenset[Source]:
    return frozenset(catalogue.values("SELECT DISTINCT source FROM lines WHERE video = ?", video_id))


def with_neighbours(catalogue: Catalogue, line_id: int, reach: int) -> dict[int, Line]:
    """A line at 0, and those of its source that were stored up to `reach` rows before and after it."""
    rows = catalogue.query(
        f"SELECT id - ?1, {_LINE} FROM lines WHERE id BETWEEN ?1 - ?2 AND ?1 + ?2"
        " AND (+video, source) = (SELECT video, source FROM lines WHERE id = ?1)",
        *(line_id, reach),
    )
    return {offset: _line(row) for offset, *row in rows}


def has_slow_lines(catalogue: Catalogue, video_id: int, sources: Sequence[str] = _SLOW_SOURCES) -> bool:
    """Whether it has a transcript, or text that was read from the screen."""
    some = "SELECT 1 FROM lines WHERE video = ? AND source = ? LIMIT 1"
    return any(catalogue.query(some, video_id, source) for source in sources)


def copy_slow_lines(catalogue: Catalogue, old: int, new: int, until: float) -> None:
    for source in _SLOW_SOURCES:
        if not has_slow_lines(catalogue, new, [source]):
            found = [line for line in of_video(catalogue, old, end=until) if line.source == source]
            replace_lines(catalogue, new, source, [found])


def words_without_forms(catalogue: Catalogue) -> list[str] | None:
    """The English-looking words that `word_forms` lacks. None if no line has been added since the last look."""
    if not catalogue.setting("new words"):
        return None
    return catalogue.values(
        f"SELECT term FROM ({_vocabulary(catalogue, INDEXES)})"
        " WHERE term NOT GLOB '*[^a-z]*' AND length(term) BETWEEN 3 AND 30"
        " AND NOT EXISTS (SELECT 1 FROM word_forms WHERE form = term AND word = term)"
    )


def add_word_forms(catalogue: Catalogue, pairs: Iterable[tuple[str, str]]) -> None:
    catalogue.change_many("INSERT OR IGNORE INTO word_forms VALUES (?, ?)", sorted(pairs))
    catalogue.set("new words", False)


def forget_unused_words(catalogue: Catalogue) -> None:
    catalogue.change(f"DELETE FROM word_forms WHERE word NOT IN ({_vocabulary(catalogue, INDEXES)})")
    catalogue.change(f"DELETE FROM spellings WHERE word NOT IN ({_vocabulary(catalogue, ['written'])})")


def _vocabulary(catalogue: Catalogue, kinds: Iterable[Kind]) -> str:
    """A query for every `term` in those indexes."""
    for kind, index in INDEXES.items():
        catalogue.query(f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{kind}_terms USING fts5vocab (main, {index}, row)")
    return " UNION ".join(f"SELECT term FROM {kind}_terms" for kind in kinds)


def _following(lines: Sequence[Line], number: int) -> int | None:
    """The line that a phrase may run on into: the next to be said, or on screen the one below."""
    line = lines[number]
    if not line.box:
        runs_on = number + 1 < len(lines) and lines[number + 1].start - line.end < RUNS_ON_SECONDS
        return number + 1 if runs_on and line.kind != "titled" else None
    left, top, right, bottom = line.box
    for later, other in enumerate(lines[number + 1 : number + _LINES_ON_SCREEN], number + 1):
        if other.box and other.start < line.end:
            is_below = (top + bottom) / 2 < other.box[1] < bottom + 1.5 * (bottom - top)
            if is_below and other.box[0] < right and other.box[2] > left:
                return later
    return None


def _prolong_earlier_lines(catalogue: Catalogue, video_id: int, lines: list[Line], seam: float) -> list[Line]:
    """Text that stays on screen from one span into the next is one line. Returns the others."""
    rows = catalogue.query(
        "SELECT text, id FROM lines WHERE video = ? AND source = 'screen' AND start < ? AND end > ?",
        *(video_id, seam, seam - RUNS_ON_SECONDS),
    )
    earlier, others = {fold(text): line_id for text, line_id in rows}, []
    for line in lines:
        if line.start < seam + RUNS_ON_SECONDS and (line_id := earlier.pop(fold(line.text), None)):
            catalogue.change("UPDATE lines SET end = ? WHERE id = ?", line.end, line_id)
        else:
            others.append(line)
    return others


def _as_json(numbers: object) -> str | None:
    return json.dumps(numbers, separators=(",", ":"), default=float) if numbers else None


def _line(row: Sequence[Any]) -> Line:
    start, end, text, source, word_times, box = row
    times = tuple(map(tuple, json.loads(word_times))) if word_times else ()
    return Line(start, end, text, source, times, tuple(json.loads(box)) if box else None)
