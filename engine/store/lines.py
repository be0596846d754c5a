"""What is said in the videos, searched with FTS5."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice, product
from string import punctuation
from typing import Literal, NamedTuple

from shotfind.engine.store.catalogue import Catalogue

Source = Literal["embedded", "sidecar", "speech"]
_RUNS_ON_SECONDS = 2.0  # a pause shorter than this can fall inside a phrase
_MAX_PHRASES = 64  # that the forms of a phrase's words are combined into
_VOCABULARY = "CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab (main, words, row)"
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
            line = catalogue.change("INSERT INTO lines VALUES (NULL, ?, ?, ?, ?, ?, ?)", *origin, start, end, text)
            folded = _fold(text), _fold(next_text)
            catalogue.change(
                "INSERT INTO words (rowid, own, next, both) VALUES (?, ?, ?, ?)",
                *(line.lastrowid, *folded, " ".join(folded)),
            )
        if lines:
            catalogue.set("new words", True)


def has_transcript(catalogue: Catalogue, video_id: int) -> bool:
    return bool(catalogue.query("SELECT 1 FROM lines WHERE video = ? AND source = 'speech' LIMIT 1", video_id))


def hand_over_transcript(catalogue: Catalogue, old: int, new: int) -> None:
    if not has_transcript(catalogue, new):
        catalogue.change("UPDATE lines SET video = ? WHERE video = ? AND source = 'speech'", new, old)


def words_without_forms(catalogue: Catalogue) -> list[str] | None:
    """The English-looking words that `word_forms` lacks. None if no line has been added since the last look."""
    if not catalogue.setting("new words"):
        return None
    catalogue.query(_VOCABULARY)
    return catalogue.values(
        "SELECT term FROM vocabulary WHERE term NOT GLOB '*[^a-z]*' AND length(term) BETWEEN 3 AND 30"
        " AND NOT EXISTS (SELECT 1 FROM word_forms WHERE form = term AND word = term)"
    )


def add_word_forms(catalogue: Catalogue, pairs: Iterable[tuple[str, str]]) -> None:
    catalogue.change_many("INSERT OR IGNORE INTO word_forms VALUES (?, ?)", sorted(pairs))
    catalogue.set("new words", False)


def forget_unused_words(catalogue: Catalogue) -> None:
    catalogue.query(_VOCABULARY)
    catalogue.change("DELETE FROM word_forms WHERE word NOT IN (SELECT term FROM vocabulary)")


def mentions(catalogue: Catalogue, words: str, as_phrase: bool, any_form: bool = False) -> list[Mention]:
    """Lines where the words begin: as a phrase, which may run on into the next line, or in any order.

    With `any_form`, a word also stands for its plural, its singular and its other tenses.
    """
    folded = _fold(words.encode(errors="replace").decode()).replace("\0", " ")
    terms = [term.replace('"', '""') for term in folded.split() if any(map(str.isalnum, term))]
    if not terms:
        return []
    forms = [[term, *(_other_forms(catalogue, term) if any_form else ())] for term in terms]
    if as_phrase:
        phrases = " OR ".join(f'"{" ".join(phrase)}"' for phrase in islice(product(*forms), _MAX_PHRASES))
        expression = f"own: ({phrases}) OR (both: ({phrases}) NOT next: ({phrases}))"
    else:
        expression = " AND ".join("own: ({})".format(" OR ".join(f'"{form}"' for form in each)) for each in forms)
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


def _other_forms(catalogue: Catalogue, term: str) -> list[str]:
    return catalogue.values("SELECT word FROM word_forms WHERE form = ?1 AND word != ?1", term.strip(punctuation))


def _fold(text: str) -> str:
    """Without case or accents. Scripts that have no spaces get one after each letter, so phrases match."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_STROKED)
    return _UNSPACED.sub(r" \1 ", unicodedata.normalize("NFC", plain))
