"""The loops that score every row of a column, for the rankers. Their kernels release the GIL."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.models.devices import allowed_cores
from shotfind.engine.search.fusion import Scores
from shotfind.engine.store.columns import BLOCK, Column
from shotfind.engine.store.snapshot import Snapshot

_THREADS = min(allowed_cores(), 8)  # memory bandwidth allows no more
ROWS_A_TASK = 1 << 16
_pool = ThreadPoolExecutor(_THREADS, "scan")


class Scanned(NamedTuple):
    scores: Scores
    stamps: list[Hashable]  # of the parts of the column, as they were


def scan(score: Callable[[slice, Scores], None], length: int, rows_a_task: int = ROWS_A_TASK) -> Scores:
    """Call `score(some rows, their scores)` on all cores."""
    scores = np.empty(length, np.float32)
    parts = _parts(length, rows_a_task)
    outs = [scores[part] for part in parts]
    list(_pool.map(score, parts, outs) if len(parts) > 1 else map(score, parts, outs))
    return scores


def rescan(
    score: Callable[[NDArray[Any], Scores], None], snapshot: Snapshot, column: Column, earlier: Scanned | None
) -> Scanned:
    """Call `score(blocks, their scores)` where a blocked column has changed since the `earlier` scan."""
    stamps = [snapshot.stamp(column, part) for part in _parts(snapshot.rows, ROWS_A_TASK)]
    if earlier and earlier.stamps == stamps:
        return earlier
    blocks = snapshot.column(column)

    def score_part(part: slice, out: Scores) -> None:
        if earlier and stamps[part.start // ROWS_A_TASK] in earlier.stamps:
            out[: len(earlier.scores[part])] = earlier.scores[part]
        else:
            score(blocks[part.start // BLOCK : part.stop // BLOCK], out)

    return Scanned(scan(score_part, len(blocks) * BLOCK, ROWS_A_TASK)[: snapshot.rows], stamps)


def _parts(length: int, step: int) -> list[slice]:
    return [slice(first, first + step) for first in range(0, length, step)]
