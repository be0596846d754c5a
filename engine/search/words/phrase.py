"""The words that a query asks for, and the ever looser patterns that may match them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import NamedTuple

from shotfind.engine.line import Kind
from shotfind.engine.search.query.query import Query, Step
from shotfind.engine.search.query.wording import ends_in_open_quote, read_wording
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.words.mentions import Choices, Pattern, misspellings, other_forms
from shotfind.engine.store.words.spelling import fold

# What a match is worth, by how its words may differ: in the order asked for, and in any order.
EXACT, OTHER_FORM, BEGUN, MISSPELT = (20.0, 14.0), (17.0, 12.0), (16.0, 11.0), (15.0, 10.0)
LONG_WORD = 5  # letters, from which one may be wrong on screen
_HANGUL = re.compile("[가-힣]+")
_PARTICLES = "에서 에게 으로 부터 까지 보다 처럼 이 가 은 는 을 를 에 의 도 로 와 과 만".split()  # noqa: SIM905


class Phrase(NamedTuple):
    words: str
    kinds: tuple[Kind, ...]  # where to look. The first names the importance that weighs it.
    is_unfinished: bool = False  # its last word also matches those that begin with it

    def patterns(self, catalogue: Catalogue) -> list[tuple[float, Kind, Pattern]]:
        """With what a match is worth in nats, best first."""
        terms = [words for term in self.words.split() if (words := fold(term).split())]  # "don't" is two words
        worth: dict[tuple[Kind, Pattern], float] = {}
        for kind in self.kinds if terms else ():
            for (in_order, in_any_order), runs in self._loosened(catalogue, kind, terms):
                worth.setdefault((kind, Pattern((tuple(chain(*runs)),))), in_order)
                worth.setdefault((kind, Pattern(runs)), in_any_order)
        return sorted(((nats, *key) for key, nats in worth.items()), key=lambda entry: -entry[0])

    def _loosened(
        self, catalogue: Catalogue, kind: Kind, terms: list[list[str]]
    ) -> Iterator[tuple[tuple[float, float], tuple[tuple[Choices, ...], ...]]]:
        """Each time with more choices for the words."""
        last = terms[-1][-1]
        steps: dict[tuple[float, float], Callable[[str, bool], list[str]]] = {
            EXACT: lambda word, _: [word],
            OTHER_FORM: lambda word, _: _korean_forms(word) or other_forms(catalogue, word),
            BEGUN: lambda _, is_last: [f"{last}*"] if is_last and self.is_unfinished else [],
            MISSPELT: lambda word, _: misspellings(catalogue, word) if kind == "written" and _is_long(word) else [],
        }
        choices: list[list[Choices]] = [[() for _ in term] for term in terms]
        for worth, more in steps.items():
            more = cache(more)
            for term, chosen in zip(terms, choices, strict=True):
                for position, word in enumerate(term):
                    is_last = term is terms[-1] and position == len(term) - 1
                    chosen[position] = tuple(dict.fromkeys([*chosen[position], *more(word, is_last)]))
            yield worth, tuple(map(tuple, choices))


def phrases_in(step: Step, query: Query) -> list[Phrase]:
    """Those that have some importance. Words in quotes may be said or written."""
    quoted = read_wording(step.text).quoted
    asked = [Phrase(step.said, ("said",), query.prefix), Phrase(step.written, ("written",), query.prefix)]
    asked += [Phrase(words, ("said", "written")) for words in quoted]
    if ends_in_open_quote(step.text):
        asked[-1] = asked[-1]._replace(is_unfinished=True)
    weighed = (one._replace(kinds=tuple(k for k in one.kinds if getattr(query.importance, k))) for one in asked)
    return [phrase for phrase in weighed if phrase.kinds and phrase.words.strip()]


def sole_phrase(query: Query) -> Phrase | None:
    """The query's phrase, if it has one and nothing else that counts."""
    phrases = [phrase for step in query.steps for phrase in phrases_in(step, query)]
    rest = replace(query, steps=tuple(map(_without_phrases, query.steps)))
    return phrases[0] if len(phrases) == 1 and not any(getattr(query.importance, one) for one in rest.parts) else None


def _without_phrases(step: Step) -> Step:
    wanted, unwanted, _ = read_wording(step.text)
    return replace(step, text=wanted + "".join(unwanted), said="", written="")


def _is_long(word: str) -> bool:
    """A number with another digit is another number."""
    return len(word) >= LONG_WORD and 2 * sum(map(str.isdigit, word)) < len(word)


def _korean_forms(word: str) -> list[str]:
    """Korean joins particles to a noun. One syllable begins too many other words to stand for all of them."""
    if not _HANGUL.fullmatch(word):
        return []
    nouns = [word, *(word.removesuffix(one) for one in _PARTICLES if word.endswith(one) and len(word) > len(one) + 1)]
    return [f"{noun}*" for noun in nouns] if len(word) > 1 else [word + particle for particle in _PARTICLES]
