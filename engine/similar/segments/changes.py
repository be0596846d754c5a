"""Whether two runs of pictures show the same moments, and not only the same place.

A presenter's every minute looks alike, and so does each return to a camera's set-up. What only a copy shares is
how its pictures change. So each side's own average is taken away, and the remainders are correlated.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shotfind.engine.similar.segments import geometry
from shotfind.engine.similar.segments.geometry import MISSING_INK, Picture, shapes
from shotfind.engine.similar.space import Floats
from shotfind.engine.store.snapshot import Rows

# A copy's changes reach the correlation SAME + LUCK / variety. Two people who leave one spot share a single change.
SAME, LUCK = 0.65, 0.25
SAME_EDGES = 0.6  # their agreement in detail, which tells one roll of credits from another
STILL = 0.001  # the share of a picture's energy that compression changes from one key-frame to the next
FEWEST_CELLS = 30  # that must change alike for it to count in full; a clock's last digit fills 10
FINE = 64, 36  # the grid, on which a small figure is seen to move
_IN_PLACE = np.eye(2, 3, dtype=np.float32)


class Changes(NamedTuple):
    correlation: float
    variety: float  # how many different changes it rests on, from 1 up
    between_stills: bool  # nothing moves, so the cuts are all that changes
    share: float  # of the second side's energy, that changes within scenes


def changes(ours: Sequence[Picture], theirs: Sequence[Picture], scenes: Rows) -> Changes:
    """Pairs with the same number in `scenes` have no cut between them. A cut counts only where nothing else does."""
    sides = np.array([shapes(ours, FINE), shapes(theirs, FINE)])  # (2, pictures, cells)
    remainders = _remainders(sides, scenes)
    share = float(_energies(remainders)[1]) / len(ours)
    if between_stills := _energies(remainders).max() < STILL * len(ours):
        remainders = _remainders(sides, np.zeros_like(scenes))
    shared = (remainders[0] * remainders[1]).sum(axis=0)
    correlation = shared.sum() / (np.sqrt(_energies(remainders).prod()) + STILL / 50 * len(ours))
    cells = shared.sum() ** 2 / (shared @ shared + 1e-20)
    products = remainders[0] @ remainders[0].T
    variety = max(1, products.trace() ** 2 / (np.square(products).sum() + 1e-20))
    return Changes(float(correlation * min(1, cells / FEWEST_CELLS)), float(variety), bool(between_stills), share)


def are_same(ours: Sequence[Picture], theirs: Sequence[Picture], scenes: Rows, least: float = 0) -> bool:
    found, pairs = changes(ours, theirs, scenes), list(zip(ours, theirs, strict=True))
    if found.correlation < max(least, SAME + LUCK / found.variety):
        return False
    # Either side may be the one with a logo, which only the first picture of a pair is forgiven.
    both_ways = [(pair, pair[::-1]) for pair in pairs]
    edges = [max(geometry.agreements([one], [other], _IN_PLACE).item() for one, other in ways) for ways in both_ways]
    if not found.between_stills:
        return bool(np.median(edges) >= SAME_EDGES)
    inks = (min(geometry.missing_ink(*pair, _IN_PLACE) for pair in ways) for ways in both_ways)
    return min(edges) >= SAME_EDGES and max(inks) <= MISSING_INK


def are_in_step(ours: Sequence[Picture], theirs: Sequence[Picture]) -> bool:
    """Whether the sides are closer to each other than to their own averages. Two parts of a slow pan are not."""
    sides = np.array([shapes(ours, FINE), shapes(theirs, FINE)])
    spread = _energies(_remainders(sides, np.zeros(len(ours), np.int64))).mean()
    return bool(np.square(sides[0] - sides[1]).sum() < spread)


def _remainders(sides: Floats, scenes: Rows) -> Floats:
    together = (scenes[:, None] == scenes).astype(np.float32)
    return np.asarray(sides - together / together.sum(axis=1, keepdims=True) @ sides)


def _energies(remainders: Floats) -> Floats:
    return np.asarray(np.square(remainders).sum(axis=(1, 2)))
