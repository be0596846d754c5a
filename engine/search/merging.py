"""From a score for each key-frame to one hit for each scene (thesis §6.7.1, §7.2.3)."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.search.fusion import Scores, leading_rows
from shotfind.engine.store.columns import BLANK, OWN_EMBEDDING, POSTER
from shotfind.engine.store.snapshot import Rows, Snapshot

_ROWS_A_SCENE = 8  # a first guess


def best_of_scenes(snapshot: Snapshot, scores: Scores, scene_starts: Rows, top: int) -> Rows:
    """The best row of each of the `top` best scenes, best first. Ties go by path, then time.

    Within a scene, rows that share an embedding tie, and the one that the model saw wins. Where the scenes were
    split at mentions of words, the first row wins instead.
    """
    wanted = top * _ROWS_A_SCENE
    while True:
        rows = leading_rows(scores, wanted)
        winners = _winners(
            rows, scores[rows], scene_starts, _merit(snapshot, rows) * (scene_starts is snapshot.scene_starts)
        )
        if len(winners) >= top or len(rows) < wanted:
            order = np.lexsort((winners, snapshot.path_order[snapshot.videos_at(winners)], -scores[winners]))
            return winners[order[:top]]
        wanted = len(rows) * 4


def list_scenes(snapshot: Snapshot, allowed: NDArray[np.bool_], top: int) -> Rows:
    """The first `top` scenes by path and time, each by its poster or else its middle row. Blank scenes come last."""
    starts = snapshot.scene_starts
    middles = (starts[:-1] + starts[1:] - 1) // 2
    posters = np.flatnonzero(snapshot.column(POSTER))
    middles[snapshot.scenes_at(posters)] = posters
    middles = middles[allowed[middles]]
    order = snapshot.path_order[snapshot.videos_at(middles)] + (snapshot.take(BLANK, middles).astype(int) << 32)
    return np.asarray(middles[np.argsort(order, kind="stable")[:top]])


def _merit(snapshot: Snapshot, rows: Rows) -> NDArray[np.int8]:
    return np.asarray(snapshot.take(POSTER, rows).astype(np.int8) + snapshot.take(OWN_EMBEDDING, rows))


def _winners(rows: Rows, scores: Scores, scene_starts: Rows, merit: NDArray[np.int8]) -> Rows:
    """The best of `rows` in each scene: by score, then by merit, and then the first."""
    if not len(rows):
        return rows
    scenes = np.searchsorted(scene_starts, rows, side="right")
    firsts = np.flatnonzero(np.diff(scenes, prepend=-1))
    peaks = np.repeat(np.maximum.reduceat(scores, firsts), np.diff(firsts, append=len(rows)))
    best = np.flatnonzero(scores == peaks)
    best = best[np.lexsort((-merit[best], scenes[best]))]
    return rows[best[np.diff(scenes[best], prepend=-1) > 0]]
