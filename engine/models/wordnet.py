"""The part of WordNet 3.0 that joins English nouns to the ImageNet labels (thesis §6.3.2).

scripts/wordnet_table.py builds the two tables; wordnet_licence.txt is their licence.
"""

import gzip
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

SYNSETS_FILE = Path(__file__).parent / "data" / "wordnet_synsets.txt"
NOUNS_FILE = Path(__file__).parent / "data" / "wordnet_nouns.gz"
LABELS = 1000
LONGEST_COMPOUND = 5  # words

PLURAL_ENDINGS = (
    ("s", ""),
    ("ses", "s"),
    ("xes", "x"),
    ("zes", "z"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("men", "man"),
    ("ies", "y"),
)
# Only those that WordNet would take for a noun or its plural: "a" is a vitamin, and "who" an agency.
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about above all am an and are as at be been behind being below but by did do does down for from
        had has have he her here hers him his how i if in inside into is it its like me might more my near
        no not of off on one or our ours out outside over she so some than that the their them then there
        these they this those to under up us was we were what when where which while who why will with you
        your two three four five six seven eight nine ten""",
    )
)


class Synset(NamedTuple):
    id: str  # as ImageNet writes it: n02099601
    name: str
    hypernyms: tuple[int, ...]  # indexes in `synsets()`


class Noun(NamedTuple):
    word: str
    doubts: dict[int, int]  # by index in `synsets()`: how many times the belief in that meaning is halved


@cache
def synsets() -> tuple[Synset, ...]:
    """The ImageNet labels in their usual order, then all of their hypernyms."""
    rows = (line.split("\t") for line in SYNSETS_FILE.read_text(encoding="ascii").splitlines())
    return tuple(Synset(id_, name, tuple(map(int, above.split()))) for id_, name, above in rows)


def label_names() -> tuple[str, ...]:
    return tuple(synset.name for synset in synsets()[:LABELS])


@cache
def lineage(synset: int) -> frozenset[int]:
    """The synset and everything above it."""
    return frozenset([synset]).union(*map(lineage, synsets()[synset].hypernyms))


def words_of(text: str) -> list[str]:
    """Lower-case words without accents or possessive endings."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", letters.casefold()))


def nouns_in(text: str) -> Iterator[Noun]:
    """The text's nouns, in order. A compound such as "golden retriever" is one noun."""
    words = words_of(text)
    while words:
        noun = None if words[0] in STOP_WORDS else _leading_noun(words)
        if noun:
            yield noun
        del words[: len(noun.word.split()) if noun else 1]


def _leading_noun(words: list[str]) -> Noun | None:
    for length in range(min(len(words), LONGEST_COMPOUND), 0, -1):
        phrase = " ".join(words[:length])
        meanings = [meaning for form in _base_forms(phrase) for meaning in _look_up(form)]
        if meanings:
            return Noun(phrase, dict(sorted(meanings, reverse=True)))  # of two doubts, the lesser stays
    return None


def _base_forms(phrase: str) -> Iterator[str]:
    """Irregular plurals have their own lines in the table."""
    yield phrase
    for plural, singular in PLURAL_ENDINGS:
        if phrase.endswith(plural) and not phrase.endswith("ss"):
            yield phrase.removesuffix(plural) + singular


def _look_up(noun: str) -> Iterator[tuple[int, int]]:
    lines, key = _noun_lines(), noun + "\t"
    index = bisect_left(lines, key)
    if index < len(lines) and lines[index].startswith(key):
        for meaning in lines[index].removeprefix(key).split():
            synset, doubt = meaning.split(":")
            yield int(synset), int(doubt)


@cache
def _noun_lines() -> list[str]:
    """Sorted, and parsed only when looked up, which keeps a cold search quick."""
    return gzip.decompress(NOUNS_FILE.read_bytes()).decode("ascii").splitlines()
