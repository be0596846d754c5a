"""Clusters a sample of shots with k-means, and names the clusters.

Names go from a group, "animals", to a subject in it, "dogs", and then to a setting, "beaches". The model's second
choice for a dog is a wolf, so only a setting can truly tell some dogs from others.
"""

from __future__ import annotations

import faiss
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.archive.listing import Division, Subject
from shotfind.engine.archive.vocabulary import SETTINGS, Chances, Vocabulary
from shotfind.engine.models.model import Model

NAMELESS = "other shots"
_CLUSTERS = 64, 512  # the fewest and the most, where there are shots enough
_COMPARISONS = 8_000_000  # of shots with centres, that opening a subject may take
_SHOTS_A_CLUSTER = 1.5
_MOST_NAMES = 16  # on the first level; if there are more, their groups stand there
_SURE = 0.3  # the mean chance that a name needs among a cluster's shots


def rival_names(words: Vocabulary, within: Subject | None) -> NDArray[np.bool_]:
    """A mask of the names that compete for the shots in a subject. In a setting there are none."""
    named = [meant[0] for one in _lineage(within) if len(meant := one.division.meanings[one.name]) == 1]
    if not named:
        return np.ones(len(words.names), bool)
    return np.asarray(np.isin(words.groups, SETTINGS) & (words.groups != words.groups[named[0]]) & (len(named) == 1))


def divide(
    model: Model, words: Vocabulary, vectors: NDArray[np.float32], chances: Chances, within: Subject | None, shots: int
) -> Division:
    """`vectors` and `chances` are a sample of that many `shots`."""
    centres = _centres(vectors, shots)
    used, nearest, sizes = np.unique((vectors @ centres.T).argmax(axis=1), return_inverse=True, return_counts=True)
    means = np.stack([chances[nearest == cluster].mean(axis=0) for cluster in range(len(used))])
    meanings = {name: [number] for number, name in enumerate(words.names)}
    if within and len(group := within.division.meanings[within.name]) > 1:
        meanings = {words.names[number]: [number] for number in group}
    names = _likeliest(meanings, means)
    if within is None and len(set(names)) > _MOST_NAMES:
        meanings = {group: np.flatnonzero(words.groups == group).tolist() for group in np.unique(words.groups).tolist()}
        names = _likeliest(meanings, means)
    elif within:  # one shot is not worth a tile of its own
        names = [name if sizes[np.array(names) == name].sum() > 1 else NAMELESS for name in names]
    return Division(model, centres[used], np.array(names), {name: meanings.get(name, []) for name in names})


def _lineage(subject: Subject | None) -> list[Subject]:
    return [subject, *_lineage(subject.within)] if subject else []


def _centres(vectors: NDArray[np.float32], shots: int) -> NDArray[np.float32]:
    if len(vectors) <= _CLUSTERS[0]:
        return vectors
    count = int(min(np.clip(_COMPARISONS // shots, *_CLUSTERS), len(vectors) / _SHOTS_A_CLUSTER))
    kmeans = faiss.Kmeans(vectors.shape[1], count, niter=5, spherical=True, seed=1, min_points_per_centroid=1)
    kmeans.train(vectors)
    return np.asarray(kmeans.centroids)


def _likeliest(meanings: dict[str, list[int]], means: Chances) -> list[str]:
    chances = np.column_stack([means[:, meant].sum(axis=1) for meant in meanings.values()])
    names = np.array(list(meanings))[chances.argmax(axis=1)]
    return list(np.where(chances.max(axis=1) >= _SURE, names, NAMELESS).tolist())
