"""Finds typed words in many short names at once, however either is spelt.

`summer-trip`, `SummerTrip` and `summertrip` all find Summer_Trip.mp4, and `rip` does not: what is typed must start
and end where words of the name do, and what lies between its letters does not count.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.store.words.spelling import fold

_GAP, _LOWER, _UPPER, _DIGIT = range(4)  # scripts without capitals count as lower case
_END = "\0"  # of a name
SCATTERED = 3  # the looseness of a word whose letters lie apart in a name, at least


class NameIndex:
    """All names lie in one array of letters, so that 40,000 take a few milliseconds to search."""

    def __init__(self, names: Sequence[str]) -> None:
        self.count = len(names)
        text = _END.join([*names, ""])
        codes = _codes(text)
        present = np.flatnonzero(np.bincount(codes)).tolist()
        lengths, kinds = np.zeros((2, max(present, default=0) + 1), np.uint8)
        lengths[present] = [len(_plain(chr(code))) for code in present]
        kinds[present] = [_kind(chr(code)) for code in present]
        letters = _codes(text.translate({code: _plain(chr(code)) for code in present}))
        sources = np.repeat(np.arange(len(codes), dtype=np.int32), lengths[codes])
        kept = letters != ord(" ")
        is_bound = _bounds(kinds[codes][sources] * kept, np.diff(sources, prepend=-1) > 0)
        self._letters, self._sources, self._is_bound = letters[kept], sources[kept], is_bound[kept]
        self._word_starts = np.flatnonzero(self._is_bound)
        self._first_letters = self._letters[self._word_starts]
        self._ends = np.flatnonzero(self._letters == ord(_END))

    def holding(self, word: str, as_prefix: bool = False) -> NDArray[np.bool_]:
        """Which names have this word, one of those that `typed_words` gives."""
        names = np.zeros(self.count, bool)
        names[self._ends.searchsorted(self._find(word, as_prefix))] = True
        return names

    def looseness(self, word: str) -> NDArray[np.float64]:
        """How each name has the word: 0 whole, 1 at the start of a word, 2 inside one, and infinite not at all.

        As in fzf, its letters may also lie apart, in their order. Each letter between them adds to `SCATTERED`.
        """
        places = {letter: np.flatnonzero(self._letters == ord(letter)) for letter in set(word)}
        first = last = places[word[0]]
        ends = self._ends[self._ends.searchsorted(first)]
        for letter in word[1:]:
            following = np.append(places[letter], len(self._letters))[places[letter].searchsorted(last, "right")]
            in_name = following < ends
            first, last, ends = first[in_name], following[in_name], ends[in_name]
        between = last - first + 1 - len(word)
        together = np.where(self._is_bound[first], ~self._is_bound[last + 1], 2)
        looseness = np.full(self.count, np.inf)
        np.minimum.at(looseness, self._ends.searchsorted(ends), np.where(between, SCATTERED + between, together) * 1.0)
        return looseness

    def spans(self, word: str, as_prefix: bool = False) -> list[tuple[int, int]]:
        """Where the word is in the first name, as it was spelt there."""
        starts = self._find(word, as_prefix)
        return list(
            zip(self._sources[starts].tolist(), (self._sources[starts + len(word) - 1] + 1).tolist(), strict=True)
        )

    def _find(self, word: str, as_prefix: bool) -> NDArray[np.intp]:
        starts = self._word_starts[self._first_letters == ord(word[0])]
        for offset, letter in enumerate(word[1:], 1):
            starts = starts[self._letters[starts + offset] == ord(letter)]
        return np.asarray(starts if as_prefix else starts[self._is_bound[starts + len(word)]])


def typed_words(text: str) -> list[str]:
    """Only spaces part them, so that 2024-06-01 keeps its order."""
    words = ("".join(map(_plain, word.replace(_END, ""))).replace(" ", "") for word in text.split())
    return [word for word in words if word]


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


@cache
def _plain(character: str) -> str:
    """Without case or accent, and a space unless it is part of a word. macOS stores letters taken apart."""
    if unicodedata.category(character)[0] not in "LMN":
        return _END if character == _END else " "
    is_a_word = " " in fold(character * 2)  # as in Chinese
    return unicodedata.normalize("NFD", f" {fold(character)} " if is_a_word else fold(character))


def _kind(character: str) -> int:
    return _GAP if character == _END else _DIGIT if character.isdigit() else _UPPER if character.isupper() else _LOWER


def _bounds(kinds: NDArray[np.uint8], is_own: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where a word starts or a name ends: my|NASA|Film|2. A letter that is not its own is the e of Æ."""
    before, after = np.roll(kinds, 1), np.roll(kinds, -1)
    changes = (kinds != before) & ~((before == _UPPER) & (kinds == _LOWER))
    ends_capitals = (kinds == _UPPER) & (after == _LOWER) & is_own
    return np.asarray(changes | ends_capitals | (kinds == _GAP))
