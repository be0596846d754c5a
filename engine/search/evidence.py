"""What one part of a query says about every key-frame."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.store.snapshot import Rows

Scores = NDArray[np.float32]  # one for each row; -inf rules a row out


@dataclass(frozen=True, eq=False)
class Evidence:
    """Scores are log-likelihood ratios in nats, so that the parts of a query can be added up."""

    scores: Scores
    _: KW_ONLY
    exact: Callable[[Rows], Scores] | None = None  # for a shortlist, where `scores` are estimates
    speaks_for: NDArray[np.bool_] | None = None  # the rows that may be hits on this alone; None is all
    only_against: bool = False  # it lowers scores, and makes no row a hit
    weak_below: float = -np.inf
    splits: Rows | None = None  # rows that begin a hit of their own, even inside a scene
