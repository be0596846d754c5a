"""The other forms of English words, so that "equation" finds "equations".

nltk takes longer to import than a whole search. So its stemmer runs here, while indexing, and a search only looks up
what it found.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from shotfind.engine.indexing.analysis import Run
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.store.words import lines

_ENDINGS = ("ies", "ied", "ing", "es", "ed", "s")


def add_missing(run: Run) -> None:
    """For the words of the lines that have been stored since. If that fails, the next run tries again."""
    if (words := lines.words_without_forms(run.writer.catalogue)) is not None:
        for _, pairs in run.in_order([words], lambda _: partial(forms_of, words) if words else None):
            if not isinstance(pairs, Exception):
                lines.add_word_forms(run.writer.catalogue, pairs or [])


def forms_of(words: Iterable[str]) -> list[tuple[str, str]]:
    """(form, word) for each word's plurals, singulars and tenses. A word is also a form of itself."""
    from nltk.stem.snowball import EnglishStemmer

    stem, pairs = EnglishStemmer().stem, []
    for number, word in enumerate(words):
        if number % 1000 == 0:
            current_worker.get().heartbeat()
        root, guesses = stem(word), {form for base in _bases(word) for form in _inflections(base)}
        pairs += [(form, word) for form in guesses if stem(form) == root]
    return pairs


def _bases(word: str) -> Iterator[str]:
    """What the word might be without its ending. The stemmer throws out the wrong guesses."""
    yield word
    for ending in _ENDINGS:
        if word.endswith(ending) and len(base := word.removesuffix(ending)) > 1:
            yield from [base + "y"] if ending.startswith("ie") else [base, base + "e"] if ending != "s" else [base]
            if base[-1] == base[-2] and ending in ("ed", "ing"):
                yield base[:-1]


def _inflections(base: str) -> list[str]:
    if base.endswith("e"):
        return [base, base + "s", base + "d", base[:-1] + "ing", base + "ing"]
    regular = [base, base + "s", base + "es", base + "ed", base + "ing"]
    if base.endswith("y"):
        return [*regular, base[:-1] + "ies", base[:-1] + "ied"]
    return [*regular, base + base[-1] + "ed", base + base[-1] + "ing"]
