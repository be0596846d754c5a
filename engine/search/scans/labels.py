"""Search by ImageNet labels and the WordNet synsets above them (thesis §6.3.2)."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.models import wordnet
from shotfind.engine.search.results import Meaning

SURE_MATCH = 8.0  # nats
FAINT_MATCH = 0.01  # the probability above which evidence grows with its logarithm


@cache
def _labels_under() -> dict[str, NDArray[np.bool_]]:
    """For each synset id, which of the labels are that synset or lie beneath it."""
    synsets = wordnet.synsets()
    under = np.zeros((len(synsets), wordnet.LABELS), bool)
    for label in range(wordnet.LABELS):
        under[list(wordnet.lineage(label)), label] = True
    return {synset.id: labels for synset, labels in zip(synsets, under, strict=True)}


class LabelIndex:
    """An inverted index from each label to the key-frames that have it among their top five.

    A hypernym's probability is the sum over the labels beneath it, so it needs no list of its own.
    """

    def __init__(self, label: NDArray[np.uint16], probability: NDArray[np.float16], usable: NDArray[np.bool_]) -> None:
        self._row_count, top = label.shape
        labels = np.array(label)
        labels[~usable] = wordnet.LABELS  # sorts past the last list
        order = np.argsort(labels, axis=None, kind="stable")
        self._starts = np.searchsorted(labels.ravel(), np.arange(wordnet.LABELS + 1, dtype=np.uint16), sorter=order)
        self._probabilities = probability.take(order).astype(np.float32)
        self._rows = np.floor_divide(order, top, out=order)
        sums = [self._probabilities[self._list(label)].sum() for label in range(wordnet.LABELS)]
        self._averages = np.array(sums) / max(np.count_nonzero(usable), 1)

    def meanings(self, text: str) -> tuple[Meaning, ...]:
        """What each noun may mean, likeliest first, generalised until some key-frame has it."""
        found: dict[tuple[str, int], Meaning] = {}
        for noun in wordnet.nouns_in(text):
            candidates = [pair for meaning in noun.doubts.items() for pair in self._generalise(*meaning)]
            for doubt, number in sorted(candidates):
                synset = wordnet.synsets()[number]
                found.setdefault((noun.word, number), Meaning(synset.id, noun.word, synset.name, 0.5**doubt))
        return tuple(found.values())

    def scores(self, meanings: Iterable[Meaning]) -> NDArray[np.float32]:
        """Evidence for each row: p(s) (1 − avg p(s)) for each word's meanings, in logs, summed over words."""
        weights: dict[str, NDArray[np.float64]] = {}  # for each word, of each label
        for meaning in meanings:
            weight = meaning.belief * (1 - self._average(meaning.id)) * _labels_under()[meaning.id]
            # A label counts once for a word, under the best meaning that covers it.
            weights[meaning.word] = np.maximum(weights.get(meaning.word, 0), weight)
        evidence = np.zeros(self._row_count, np.float32)
        for weight in weights.values():
            odds = np.ones(self._row_count, np.float32)
            for label in np.flatnonzero(weight).tolist():
                listed = self._list(label)
                np.add.at(odds, self._rows[listed], self._probabilities[listed] * float(weight[label] / FAINT_MATCH))
            evidence += np.log(odds, out=odds)
        evidence *= SURE_MATCH / float(np.log1p(1 / FAINT_MATCH))
        return evidence

    def _list(self, label: int) -> slice:
        return slice(self._starts[label], self._starts[label + 1])

    def _average(self, synset_id: str) -> float:
        return float(self._averages[_labels_under()[synset_id]].sum())

    def _generalise(self, number: int, doubt: int) -> Iterator[tuple[int, int]]:
        """The (doubt, number) of the nearest synsets at or above this one that the library has."""
        level = {number}
        while level:
            present = [number for number in level if self._average(wordnet.synsets()[number].id) > 0]
            if present:
                yield from ((doubt, number) for number in present)
                return
            level = {above for number in level for above in wordnet.synsets()[number].hypernyms}
            doubt += 1
