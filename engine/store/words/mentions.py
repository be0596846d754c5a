"""Finds the lines that match some words."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, islice, product
from typing import Any, NamedTuple

from shotfind.engine.line import Kind
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.words.lines import INDEXES
from shotfind.engine.store.words.spelling import Word, one_letter_apart

_MAX_PHRASES = 64  # that the choices for a phrase's words are combined into
_LAST_LETTER = "\U0010ffff"

# The folded words that may stand at one position, likeliest first. `ab*` is any that so begins.
Choices = tuple[str, ...]


class Pattern(NamedTuple):
    """Runs of words, which a line must all hold. A lone run may go on into the next line."""

    runs: tuple[tuple[Choices, ...], ...]

    def positions(self, words: Sequence[Word]) -> list[tuple[int, int]]:
        """The stretches of a text that match, in order. None do unless every run does."""
        found = [
            [
                (words[first].start, words[first + len(run) - 1].end)
                for first in range(len(words) - len(run) + 1)
                if all(_is_among(words[first + position].folded, choices) for position, choices in enumerate(run))
            ]
            for run in self.runs
        ]
        return sorted(set(chain(*found))) if all(found) else []


def matching(
    catalogue: Catalogue,
    kind: Kind,
    pattern: Pattern,
    texts: bool,
    limit: int = -1,
    videos: Sequence[int] | None = None,
) -> list[Any]:
    """(id, video, start, end) of the lines in which a match begins, and with `texts` also their text."""
    phrases = [" OR ".join(map(_phrase, _combinations(run))) for run in pattern.runs]
    expression = " AND ".join(f"own: ({each})" for each in phrases)
    if len(phrases) == 1 and len(pattern.runs[0]) > 1:
        expression += f" OR (both: ({phrases[0]}) NOT next: ({phrases[0]}))"
    index, within = INDEXES[kind], ""
    if (
        videos is not None
    ):  # FTS5 can skip to a range of rowids. Without the +, it would start anew for each in the list.
        theirs = f"FROM lines WHERE video IN ({', '.join(map(str, videos))})"
        ((first, last),) = catalogue.query(f"SELECT ifnull(min(+id), 0), ifnull(max(+id), 0) {theirs}")
        within = f"AND {index}.rowid BETWEEN {first} AND {last} AND +{index}.rowid IN (SELECT id {theirs})"
    return catalogue.query(
        f"SELECT id, video, start, end{', text' * texts} FROM {index} CROSS JOIN lines ON +{index}.rowid = id"
        f" WHERE {index} MATCH ? {within} LIMIT ?",
        *(expression, limit),
    )


def other_forms(catalogue: Catalogue, word: str) -> list[str]:
    """The English plurals, singulars and tenses of a folded word that some line has."""
    return catalogue.values("SELECT word FROM word_forms WHERE form = ?1 AND word != ?1", word)


def misspellings(catalogue: Catalogue, word: str) -> list[str]:
    """The words on screen that are one letter from a folded word. Such a word shares its first or its second half."""
    half = len(word) // 2
    alike = catalogue.values(
        "SELECT word FROM spellings WHERE (word BETWEEN ?1 AND ?1 || ?3 OR backwards BETWEEN ?2 AND ?2 || ?3)"
        " AND abs(length(word) - ?4) <= 1",
        *(word[:half], word[half:][::-1], _LAST_LETTER, len(word)),
    )
    return [other for other in alike if one_letter_apart(word, other)]


def _combinations(run: Sequence[Choices]) -> list[tuple[str, ...]]:
    """First those in which a single word is not the likeliest, since there may be too many to try all."""
    likeliest = tuple(choices[0] for choices in run)
    single = [(*likeliest[:at], word, *likeliest[at + 1 :]) for at, choices in enumerate(run) for word in choices]
    distinct = list(dict.fromkeys([*single, *islice(product(*run), _MAX_PHRASES)]))
    return distinct[: max(_MAX_PHRASES, *map(len, run))]


def _phrase(words: Sequence[str]) -> str:
    """A folded word has only letters, digits and marks, so it cannot be taken for FTS5's syntax."""
    return " + ".join(f'"{word[:-1]}" *' if word.endswith("*") else f'"{word}"' for word in words)


def _is_among(word: str, choices: Choices) -> bool:
    return word in choices or any(one.endswith("*") and word.startswith(one[:-1]) for one in choices)
