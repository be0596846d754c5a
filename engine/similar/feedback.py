"""Finding the weights that suit a user and a video, from the results they like (LxTube §IV.C)."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean

from shotfind.engine.errors import ShotfindError
from shotfind.engine.similar.options import DESCRIPTORS, Weights

EVEN = Weights(0.25, 0.25, 0.25, 0.25)  # the paper's own
SETTLED = 0.15  # trials that differ by less than this give nearly the same results


@dataclass(frozen=True)
class WeightFeedback:
    """One round: show the results of each of `trials`, and `pick` those that the user finds good."""

    weights: Weights = EVEN  # the best guess so far
    spread: float = 0.9  # how far each trial leans from the guess towards one descriptor alone

    @property
    def trials(self) -> tuple[Weights, ...]:
        """Contrasting weights, one for each of colour, texture, semantic and motion."""
        shares = dict(zip(DESCRIPTORS, self.weights.shares, strict=True))
        kept = {name: (1 - self.spread) * share for name, share in shares.items()}
        return tuple(Weights(**kept | {name: kept[name] + self.spread}) for name in DESCRIPTORS)

    @property
    def converged(self) -> bool:
        return self.spread < SETTLED

    def pick(self, good: Collection[int]) -> WeightFeedback:
        """The next round: half as wide, around the mean of the good trials, given by their indexes."""
        trials = self.trials
        if not good or not set(good) <= set(range(len(trials))):
            raise ShotfindError(f"pick at least one of the trials 0 to {len(trials) - 1}")
        shares = zip(*(trials[index].shares for index in set(good)), strict=True)
        return WeightFeedback(Weights(*map(fmean, shares)), self.spread / 2)
