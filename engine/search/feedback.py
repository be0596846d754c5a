"""Relevance feedback by a Bayesian update (Cox et al., PicHunter).

Among the frames on show, a user tends to mark as closer the one nearest to what they want. So each mark
raises the key-frames that lie nearer to it than to the others on show, and says little about the rest.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_SCALE
from shotfind.engine.search.fusion import Scores, best_rows
from shotfind.engine.search.merging import best_of_scenes
from shotfind.engine.search.query.query import Step
from shotfind.engine.search.rankers.ranker import Explanation, cached, embedded_rows
from shotfind.engine.search.scans import semantic
from shotfind.engine.store.snapshot import Rows, Snapshot

SHOWN = 20  # hits that the user is taken to have chosen from
SHARPNESS = 25.0  # nats for each unit of cosine: how surely they choose the nearest
PULL = 8.0  # nats for each unit of cosine, which order the frames that a mark explains equally well
POOL = 2048  # rows that are revised, by the query's score, and as many again by nearness to the marks
_LEAST_DOUBT = 1e-4  # the chance that a frame which looks just like a further one is wanted after all


class Feedback(NamedTuple):
    closer: Rows  # in the order of marking
    further: Rows
    nearness: Scores  # of every row: its cosines with the closer frames, less those with the further ones


class FeedbackReader:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._nearness = cached(_nearness, snapshot)

    def read(self, step: Step, explanation: Explanation) -> Feedback | None:
        closer, further = (embedded_rows(self._snapshot, frames, explanation) for frames in (step.closer, step.further))
        if not len(closer) + len(further):
            return None
        return Feedback(closer, further, self._nearness(tuple(closer), tuple(further)))


def _nearness(snapshot: Snapshot, *marked: tuple[int, ...]) -> Scores:
    toward, away = (semantic.vectors(snapshot, np.array(rows, np.int64)).sum(axis=0) for rows in marked)
    return semantic.similarity(snapshot, toward - away).scores


def revise(snapshot: Snapshot, scores: Scores, feedback: Feedback, weight: float) -> Scores:
    """The scores after each mark in turn. The hits on show at a mark are taken to be the best before it."""
    usable = np.where(snapshot.filled(EMBEDDING_SCALE), scores, np.float32(-np.inf))
    pulled = usable + np.float32(weight * SHARPNESS) * feedback.nearness
    pool = np.union1d(best_rows(usable, POOL), best_rows(pulled, POOL))
    if not len(pool):
        return scores
    vectors = semantic.vectors(snapshot, pool)
    revised = np.full_like(scores, -np.inf)
    revised[pool] = scores[pool]
    marks = np.concatenate([feedback.closer, feedback.further])
    for number, mark in enumerate(marks):
        shown = best_of_scenes(snapshot, revised, snapshot.scene_starts, SHOWN)
        others = shown[~np.isin(snapshot.scenes_at(shown), snapshot.scenes_at(marks[: number + 1]))]
        cosines = vectors @ semantic.vectors(snapshot, np.append(mark, others)).T
        revised[pool] += weight * _evidence(cosines, is_closer=number < len(feedback.closer))
    # The rows outside the pool keep their order, below it.
    rest = scores + np.float32((revised[pool] - scores[pool]).min() - 1)
    rest[pool] = revised[pool]
    return rest


def _evidence(cosines: NDArray[np.float32], is_closer: bool) -> NDArray[np.float32]:
    """From (rows, shown) cosines, the marked frame's first: how well each row as the target explains the mark."""
    appeal = np.exp(SHARPNESS * (cosines - cosines.max(axis=1, keepdims=True)))
    chance = appeal[:, 0] / appeal.sum(axis=1)  # that the marked frame seems the nearest
    if is_closer:
        return np.asarray(np.log(chance * cosines.shape[1]) + PULL * cosines[:, 0])
    return np.asarray(np.log(np.maximum(1 - chance, _LEAST_DOUBT)) - PULL * cosines[:, 0])
