"""What is said in the videos, searched with FTS5."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple

from shotfind.engine.store.catalogue import Catalogue

Source = Literal["embedded", "sidecar", "speech"]
_RUNS_ON_SECONDS = 2.0  # a pause shorter than this can fall inside a phrase
_UNSPACED = re.compile(r"([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff])")  # Thai, Lao, kana and hanzi
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})


class Mention(NamedTuple):
    video_id: int
    start: float
    end: float


def replace_lines(
    catalogue: Catalogue,
    video_id: int,
    source: Source,
    tracks: Iterable[Iterable[tuple[float, float, str]]],
    file: str | None = None,
) -> None:
    """Store a source's (start, end, text) lines in place of those it gave before."""
    origin = video_id, source, file and os.fsencode(file)
    catalogue.change("DELETE FROM lines WHERE video = ? AND source = ? AND file IS ?", *origin)
    for track in tracks:
        lines = sorted(track)
        for (start, end, text), following in zip(lines, [*lines[1:], None], strict=False):
            next_text = following[2] if following and following[0] - end < _RUNS_ON_SECONDS else ""
            ((line,),) = catalogue.change(
                "INSERT INTO lines VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id", *origin, start, end, text
            )
            folded = _fold(text), _fold(next_text)
            catalogue.change(
                "INSERT INTO words (rowid, own, next, both) VALUES (?, ?, ?, ?)", line, *folded, " ".join(folded)
            )


def mentions(catalogue: Catalogue, words: str, as_phrase: bool) -> list[Mention]:
    """Lines where the words begin: as a phrase, which may run on into the next line, or in any order."""
    folded = _fold(words.encode(errors="replace").decode()).replace("\0", " ")
    terms = [term.replace('"', '""') for term in folded.split() if any(map(str.isalnum, term))]
    if not terms:
        return []
    if as_phrase:
        phrase = " ".join(terms)
        expression = f'own: "{phrase}" OR (both: "{phrase}" NOT next: "{phrase}")'
    else:
        expression = " AND ".join(f'own: "{term}"' for term in terms)
    rows = catalogue.query(
        "SELECT video, start, end FROM words JOIN lines ON id = words.rowid WHERE words MATCH ?", expression
    )
    return [Mention(*row) for row in rows]


def line_at(catalogue: Catalogue, video_id: int, time: float) -> str | None:
    """The line being said at `time`, or else one that begins in the next second."""
    rows = catalogue.query(
        "SELECT text FROM lines WHERE video = ? AND start < ? AND end > ?"
        " ORDER BY start > ?, abs(start - ?), source LIMIT 1",
        *(video_id, time + 1, time, time, time),
    )
    return str(rows[0][0]) if rows else None


def _fold(text: str) -> str:
    """Without case or accents. Scripts that have no spaces get one after each letter, so phrases match."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_STROKED)
    return _UNSPACED.sub(r" \1 ", unicodedata.normalize("NFC", plain))
