"""From a seed to a few seconds of key-frames on each side, at the offset that suits their descriptors best."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shotfind.engine.duplicates.candidates import LIKELY, Descriptors, Seed
from shotfind.engine.store.columns import BLANK, SHOT, TIME, nearest_each, shot_starts
from shotfind.engine.store.snapshot import Rows, Snapshot

REACH = 4  # key-frames on each side of the seed
FEWEST = 3  # key-frames of a window
UNRELATED = 0.2  # the cosine up to which a pair says nothing
_EARLIER = 3  # seconds from footage to its repeat, at least
_PAIR = 0.01  # what a pair is worth by itself
_IN_STEP = 0.03  # and on top, at the same time in two videos of one length


class Window(NamedTuple):
    rows: Rows
    others: Rows  # the other side's key-frame nearest to each
    offset: float  # how many seconds later the other side shows it
    seed: int  # its place in `rows`
    cosine: float  # of their descriptors, on average
    in_one_shot: bool  # both sides are, so neither is cropped or otherwise altered


def window_at(snapshot: Snapshot, descriptors: Descriptors, seed: Seed) -> Window | None:
    """Texture chooses the offset, since it is each key-frame's own, while those of a calm shot share an embedding."""
    times = snapshot.column(TIME)
    video, other = snapshot.videos_at(np.array([seed.row, seed.hits[0]]))
    may_be_whole = video != other and abs(snapshot.durations[video] - snapshot.durations[other]) < 0.5
    hits = np.append(seed.hits, snapshot.row_at(other, times[seed.row])) if may_be_whole else seed.hits
    rows, others = _around(snapshot, np.array([seed.row])), _around(snapshot, hits)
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
    if video == other:
        is_paired &= offsets[:, None] <= -_EARLIER
    # A pair counts by how far it stands out among its like, or else a calm shot would choose the longest overlap.
    is_related = cosines > UNRELATED
    usual = (textures * is_related).sum(axis=1) / np.maximum(is_related.sum(axis=1), 1)
    gains = (textures[along] - usual + _PAIR + _IN_STEP * (may_be_whole & (np.abs(offsets[:, None]) < 0.5))) * is_paired
    best = int(np.where(is_paired[:, middle], gains.sum(axis=1), -np.inf).argmax())
    runs = np.cumsum(~is_paired[best])
    kept = is_paired[best] & (runs == runs[middle])
    if not kept[middle] or kept.sum() < FEWEST or (cosine := float(cosines[along][best, kept].mean())) < LIKELY:
        return None
    between = slice(others[shown[best, middle]], seed.row + 1)
    in_one_shot = video == other and not shot_starts(times[between], snapshot.column(SHOT)[between])[1:].any()
    place = int(kept[:middle].sum())
    return Window(rows[kept], others[shown[best, kept]], float(offsets[best]), place, cosine, bool(in_one_shot))


def neighbouring(snapshot: Snapshot, window: Window) -> Iterator[Window]:
    """The same rows against the other side's previous key-frames, and against its next."""
    times, video = snapshot.column(TIME), snapshot.videos_at(window.others[0])
    for others in (window.others - 1, window.others + 1):
        offset = float(np.median(times[others.clip(0, snapshot.rows - 1)] - times[window.rows]))
        is_inside = snapshot.first_rows[video] <= others[0] and others[-1] < snapshot.end_rows[video]
        if is_inside and (others != window.rows).all():
            yield window._replace(others=others, offset=offset)


def _around(snapshot: Snapshot, rows: Rows) -> Rows:
    """The key-frames near some of one video, without the blank ones."""
    video = snapshot.videos_at(rows[0])
    near = np.add.outer(rows, np.arange(-REACH, REACH + 1))
    near = np.unique(near.clip(snapshot.first_rows[video], snapshot.end_rows[video] - 1))
    return np.asarray(near[~snapshot.take(BLANK, near)])
