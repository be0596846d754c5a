"""From a seed to a few seconds of key-frames on each side, at the offset that suits their descriptors best."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from shotfind.engine.duplicates.candidates import LIKELY, Descriptors, Seed
from shotfind.engine.store.columns import BLANK, TIME, nearest_each
from shotfind.engine.store.snapshot import Rows, Snapshot

REACH = 4  # key-frames on each side of the seed
FEWEST = 3  # key-frames of a window
UNRELATED = 0.2  # the cosine up to which a pair says nothing
_PAIR = 0.01  # what a pair is worth by itself


class Window(NamedTuple):
    rows: Rows
    others: Rows  # the other side's key-frame nearest to each
    offset: float  # how many seconds later the other side shows it
    seed: int  # its place in `rows`


def window_at(snapshot: Snapshot, descriptors: Descriptors, seed: Seed) -> Window | None:
    """Texture chooses the offset, since it is each key-frame's own, while those of a calm shot share an embedding."""
    times = snapshot.column(TIME)
    rows, others = _around(snapshot, np.array([seed.row])), _around(snapshot, seed.hits)
    if min(len(rows), len(others)) < FEWEST:
        return None
    middle, (cosines, textures) = int(rows.searchsorted(seed.row)), descriptors.compared(rows, others)
    offsets = times[others] - times[seed.row]
    wanted = times[rows] + offsets[:, None]  # (offsets, rows)
    shown = nearest_each(times[others], wanted)
    spacing = np.diff(times[rows]).max()
    is_there = np.abs(times[others][shown] - wanted) <= 0.75 * spacing
    along = np.arange(len(rows)), shown
    is_paired = is_there & (cosines[along] > UNRELATED) & (others[shown] != rows)
    if snapshot.videos_at(rows[0]) == snapshot.videos_at(others[0]):
        is_paired &= offsets[:, None] <= -FEWEST
    # A pair counts by how far it stands out among its like, or else a calm shot would choose the longest overlap.
    is_related = cosines > UNRELATED
    usual = (textures * is_related).sum(axis=1) / np.maximum(is_related.sum(axis=1), 1)
    gains = (textures[along] - usual + _PAIR) * is_paired
    best = int(np.where(is_paired[:, middle], gains.sum(axis=1), -np.inf).argmax())
    runs = np.cumsum(~is_paired[best])
    kept = is_paired[best] & (runs == runs[middle])
    if not kept[middle] or kept.sum() < FEWEST or cosines[along][best, kept].mean() < LIKELY:
        return None
    return Window(rows[kept], others[shown[best, kept]], float(offsets[best]), int(kept[:middle].sum()))


def _around(snapshot: Snapshot, rows: Rows) -> Rows:
    """The key-frames near some of one video, without the blank ones."""
    video = snapshot.videos_at(rows[0])
    near = np.add.outer(rows, np.arange(-REACH, REACH + 1))
    near = np.unique(near.clip(snapshot.first_rows[video], snapshot.end_rows[video] - 1))
    return np.asarray(near[~snapshot.take(BLANK, near)])
