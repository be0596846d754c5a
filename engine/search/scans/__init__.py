"""The loops that score every row of a column, for the rankers. Their kernels release the GIL."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from shotfind.engine.models.devices import allowed_cores
from shotfind.engine.search.fusion import Scores

_THREADS = min(allowed_cores(), 8)  # memory bandwidth allows no more
_ROWS_A_TASK = 1 << 17
_pool = ThreadPoolExecutor(_THREADS, "scan")


def scan(score: Callable[[slice, Scores], None], length: int, rows_each: int = 1) -> Scores:
    """Call `score(part of a column, its scores)` on all cores. An item of the column holds `rows_each` rows."""
    scores = np.empty(length * rows_each, np.float32)
    step = _ROWS_A_TASK // rows_each

    def run(first: int) -> None:
        score(slice(first, first + step), scores[first * rows_each : (first + step) * rows_each])

    firsts = range(0, length, step)
    list(_pool.map(run, firsts) if len(firsts) > 1 else map(run, firsts))
    return scores
