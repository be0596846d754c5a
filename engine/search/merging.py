"""From a score for each key-frame to one hit for each scene (thesis §6.7.1, §7.2.3)."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.search.fusion import Scores, leading_rows
from shotfind.engine.store.columns import BLANK
from shotfind.engine.store.snapshot import Rows, Snapshot

_ROWS_A_SCENE = 8  # a first guess


def best_of_scenes(snapshot: Snapshot, scores: Scores, scene_starts: Rows, top: int) -> Rows:
    """The best row of each of the `top` best scenes, best first. Ties go by path, then time."""
    wanted = top * _ROWS_A_SCENE
    while True:
        rows = leading_rows(scores, wanted)
        winners = _winners(rows, scores[rows], scene_starts)
        if len(winners) >= top or len(rows) < wanted:
            order = np.lexsort((winners, snapshot.path_order[snapshot.videos_at(winners)], -scores[winners]))
            return winners[order[:top]]
        wanted = len(rows) * 4


def list_scenes(snapshot: Snapshot, allowed: NDArray[np.bool_], top: int) -> Rows:
    """The middle rows of the first `top` scenes, by path and time. Blank scenes come last."""
    starts = snapshot.scene_starts
    middles = (starts[:-1] + starts[1:] - 1) // 2
    middles = middles[allowed[middles]]
    order = snapshot.path_order[snapshot.videos_at(middles)] + (snapshot.take(BLANK, middles).astype(int) << 32)
    return np.asarray(middles[np.argsort(order, kind="stable")[:top]])


def _winners(rows: Rows, scores: Scores, scene_starts: Rows) -> Rows:
    """The first best of `rows` in each scene."""
    if not len(rows):
        return rows
    scenes = np.searchsorted(scene_starts, rows, side="right")
    firsts = np.flatnonzero(np.diff(scenes, prepend=-1))
    peaks = np.repeat(np.maximum.reduceat(scores, firsts), np.diff(firsts, append=len(rows)))
    best = np.flatnonzero(scores == peaks)
    return rows[best[np.diff(scenes[best], prepend=-1) > 0]]
