"""Clusters a sample of shots with k-means, and names shots by what they and their cluster seem to show.

Names go from a group, "animals", to a subject in it, "dogs", and then to a setting, "beaches". The model's second
choice for a dog is a wolf, so only a setting can truly tell some dogs from others.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.archive.listing import NAMELESS, Division, Subject
from shotfind.engine.archive.vocabulary import SETTINGS, Chances, Vocabulary
from shotfind.engine.models.model import Model

_MOST_CLUSTERS = 128
_SHOTS_A_CLUSTER = 3
_ROUNDS = 5
_FEWEST_SHOTS = 3  # for a name inside a subject; one that fewer have is often a mistake
_MOST_NAMES = 16  # on the first level; if there are more, their groups stand there


def rival_names(words: Vocabulary, within: Subject | None) -> NDArray[np.bool_]:
    """A mask of the names that compete for the shots in a subject. A setting has none, and nor have nameless shots."""
    if within is None:
        return np.ones(len(words.names), bool)
    if len(within.meaning) != 1:
        return np.isin(np.arange(len(words.names)), within.meaning)
    is_setting = within.within is not None and len(within.within.meaning) == 1
    elsewhere = np.isin(words.groups, SETTINGS) & (words.groups != words.groups[within.meaning[0]])
    return np.asarray(elsewhere & (not is_setting))


def divide(
    model: Model, words: Vocabulary, vectors: NDArray[np.float32], chances: Chances, within: Subject | None
) -> Division:
    """From a sample of the shots `within`."""
    centres = _centres(vectors)
    used, nearest = np.unique((vectors @ centres.T).argmax(axis=1), return_inverse=True)
    means = np.stack([chances[nearest == cluster].mean(axis=0) for cluster in range(len(used))])
    division = Division(model, centres[used], means, {name: [entry] for entry, name in enumerate(words.names)})
    counts = Counter(division.names_of(vectors, chances).tolist())
    if within is None and len(counts) > _MOST_NAMES:
        groups = {group: np.flatnonzero(words.groups == group).tolist() for group in np.unique(words.groups).tolist()}
        return replace(division, meanings=groups)
    least = _FEWEST_SHOTS if within else 1
    kept = (name for name, count in counts.items() if count >= least and name != NAMELESS)
    return replace(division, meanings={name: division.meanings[name] for name in kept})


def _centres(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Spherical k-means. Importing faiss would take longer than this does."""
    if len(vectors) <= _MOST_NAMES:
        return vectors
    count = min(_MOST_CLUSTERS, len(vectors) // _SHOTS_A_CLUSTER)
    centres = vectors[np.linspace(0, len(vectors) - 1, count).astype(np.int64)]
    for _ in range(_ROUNDS):
        nearest = (vectors @ centres.T).argmax(axis=1)
        sums = np.stack([vectors[nearest == cluster].sum(axis=0) for cluster in np.unique(nearest)])
        centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return centres
