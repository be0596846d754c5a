"""Evidence, and its late fusion (thesis §6.4.2)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.search.words.mentions import Mentions
from shotfind.engine.store.snapshot import Rows

SHORTLIST = 1024  # the fewest rows whose estimates are replaced by exact scores
LONGLIST = 16_384  # the fewest in which zones count
_LONGLIST_SHARE = 64  # and one row in so many

Scores = NDArray[np.float32]  # one for each row; -inf rules a row out


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one part of a query says about every key-frame.

    Scores are log-likelihood ratios in nats, so that the parts can be added up.
    """

    scores: Scores
    _: KW_ONLY
    finer: Callable[[Rows], Scores] | None = None  # for a longlist, where `scores` leave out the zones
    exact: Callable[[Rows], Scores] | None = None  # for a shortlist, where `scores` are estimates
    matches: NDArray[np.bool_] | None = None  # the rows that this evidence alone can make hits; None is all
    only_adjusts: bool = False  # the scores of other evidence; it makes no row a hit
    weak_below: float = -np.inf  # a best hit that scores less is called a weak match
    mentions: Mentions | None = None  # of words. Each begins a hit of its own, even inside a scene.

    def plus(self, more: Callable[[Rows], Scores]) -> Evidence:
        """With a smaller term that is too slow to compute for all rows."""
        exact = self.exact
        return replace(
            self,
            finer=lambda rows: _score_finely(self, rows) + more(rows),
            exact=exact and (lambda rows: exact(rows) + more(rows)),
        )


def fuse(parts: Sequence[tuple[float, Evidence]], filter_scores: Scores, top: int, of_all: bool = False) -> Scores:
    """The weighted sum (eq. 6.2), on top of `filter_scores`: 0 for the rows allowed, and -inf for the others.

    The best rows are scored again, ever more closely. `of_all` puts all that are allowed on the longlist.
    """
    weighted = (part.scores if weight == 1 else np.float32(weight) * part.scores for weight, part in parts)
    total = filter_scores + next(weighted, np.float32(0))
    for scores in weighted:
        total += scores
    if (matched := _matched_rows([evidence for _, evidence in parts])) is not None:
        np.copyto(total, -np.inf, where=~matched)
    if any(evidence.finer for _, evidence in parts):
        rows = leading_rows(total, len(total) if of_all else max(LONGLIST, len(total) // _LONGLIST_SHARE, 48 * top))
        total[rows] = sum(np.float32(weight) * _score_finely(evidence, rows) for weight, evidence in parts)
    if any(evidence.exact for _, evidence in parts):
        rows = best_rows(total, max(SHORTLIST, 3 * top))
        total[rows] = sum(np.float32(weight) * score_exactly(evidence, rows) for weight, evidence in parts)
    return total


def score_exactly(evidence: Evidence, rows: Rows) -> Scores:
    return evidence.exact(rows) if evidence.exact else _score_finely(evidence, rows)


def _score_finely(evidence: Evidence, rows: Rows) -> Scores:
    return evidence.finer(rows) if evidence.finer else evidence.scores[rows]


def scaled_to_unit(scores: Scores, live: NDArray[np.bool_]) -> Scores:
    """The thesis's scale (eq. 5.6): 0 for the worst of the `live` rows, and 1 for the best."""
    counted = scores[live]
    return np.asarray((scores - counted.min()) / max(np.ptp(counted), np.float32(1e-9)))


def best_rows(scores: Scores, count: int) -> Rows:
    """The `count` best allowed rows, and up to as many again that tie with the last, in row order."""
    rows = leading_rows(scores, count)
    if len(rows) <= count:
        return rows
    best = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    return best if len(best) <= 2 * count else np.sort(best[np.argsort(-scores[best], kind="stable")[:count]])


def leading_rows(scores: Scores, count: int) -> Rows:
    """All allowed rows above some score, in row order: at least `count` of them, if there are so many.

    The score is taken from a sample, which is much quicker than partitioning a million numbers.
    """
    sample = scores[:: max(1, min(31, len(scores) // (64 * min(count, SHORTLIST))))]
    stride = len(scores) // max(len(sample), 1)
    for rank in (2 * count // max(stride, 1) + 16, count):  # the first nearly always suffices
        if rank < len(sample) and (threshold := np.partition(sample, -rank)[-rank]) > -np.inf:
            rows = np.flatnonzero(scores >= threshold)
            if len(rows) >= count:
                return rows
    return np.flatnonzero(scores > -np.inf)


def _matched_rows(parts: Sequence[Evidence]) -> NDArray[np.bool_] | None:
    """The rows that some part matches; None is all."""
    masks = [evidence.matches for evidence in parts if not evidence.only_adjusts]
    if not masks or any(mask is None for mask in masks):
        return None
    return reduce(np.logical_or, [mask for mask in masks if mask is not None])
