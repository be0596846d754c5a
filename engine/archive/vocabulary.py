"""The names that shots can be given: everyday subjects if the model reads text, and otherwise ImageNet's labels."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import embedding
from shotfind.engine.indexing.analyses.embeddings import LABEL, LABEL_PROBABILITY
from shotfind.engine.models import wordnet
from shotfind.engine.models.model import DATA, Model, TextInput
from shotfind.engine.models.sentences import sentence_vectors
from shotfind.engine.store.snapshot import Rows, Snapshot

Vectors = NDArray[np.float32]  # in the library's space
Chances = NDArray[np.float32]  # (rows, names); a row's sum falls short of 1 by the chance that no name fits
SETTINGS = "nature", "towns", "indoors"  # the groups whose names say where something is
_NO_NAME = 0.6  # of the cosine of a weak match: a name that is less like the picture is less likely than none
_LABEL_GROUPS = {  # by their words in WordNet. A label belongs to the first that lies above it
    "animal": "animals",
    "person": "people",
    "food": "food and drink",
    "fruit": "food and drink",
    "plant life": "nature",
    "fungus": "nature",
    "geological formation": "nature",
    "vehicle": "vehicles",
    "structure": "buildings",
    "clothing": "clothes",
    "furniture": "furniture",
    "musical instrument": "musical instruments",
    "device": "devices",
}


class Vocabulary(NamedTuple):
    names: tuple[str, ...]
    groups: NDArray[np.str_]  # of each name
    chances: Callable[[Snapshot, Rows, Vectors, NDArray[np.bool_]], Chances]  # of the names in that mask alone


class _Entry(NamedTuple):
    name: str
    group: str
    sentence: str  # what the model reads


@cache
def vocabulary(model: Model) -> Vocabulary:
    if model.text is None:
        return Vocabulary(wordnet.label_names(), np.array(list(map(_label_group, range(wordnet.LABELS)))), _by_labels)
    names, groups, _ = zip(*_entries(), strict=True)
    vectors = embedding.rotate(sentence_vectors(model, subject_sentences()))
    return Vocabulary(names, np.array(groups), partial(_by_embedding, vectors, model.text))


def subject_sentences() -> list[str]:
    return [entry.sentence for entry in _entries()]


def _entries() -> list[_Entry]:
    entries, group = [], ""
    for line in (DATA / "subjects.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            group = line.strip("[]")
        elif line and not line.startswith("#"):
            name, _, sentence = line.partition(": ")
            entries.append(_Entry(name, group, sentence or name))
    return entries


def _by_embedding(
    names: Vectors, text: TextInput, snapshot: Snapshot, rows: Rows, vectors: Vectors, allowed: NDArray[np.bool_]
) -> Chances:
    odds = np.exp(text.scale * (vectors @ names[allowed].T - _NO_NAME * text.weak))
    chances = np.zeros((len(names), len(rows)), np.float32)
    chances[allowed] = odds.T / (1 + odds.sum(axis=1))
    return chances.T


def _by_labels(snapshot: Snapshot, rows: Rows, vectors: Vectors, allowed: NDArray[np.bool_]) -> Chances:
    chances = np.zeros((len(rows), wordnet.LABELS), np.float32)
    np.put_along_axis(chances, snapshot.take(LABEL, rows), snapshot.take(LABEL_PROBABILITY, rows), axis=1)
    return chances * allowed


def _label_group(label: int) -> str:
    above = {wordnet.synsets()[number].name for number in wordnet.lineage(label)}
    return next((group for name, group in _LABEL_GROUPS.items() if name in above), "things")
