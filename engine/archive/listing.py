"""What the views of the archive return. Videos and subjects are hits, so all that takes a hit takes them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.models.model import Model
from shotfind.engine.search.results import Hit, Results
from shotfind.engine.store.files import State

NAMELESS = "other shots"
_OWN = 0.6  # the weight of a shot's own chances, beside its cluster's
_SURE = 0.4  # the chance that a name needs
_COMMONEST = 24  # entries of the vocabulary, which are enough to rule out most shots for any other name


@dataclass(frozen=True)
class Listing(Results):
    total: int = 0  # of which these hits are the first; an estimate for the shots of a very large subject


@dataclass(frozen=True, kw_only=True)
class Poster(Hit):
    """A whole video, at the time of a good frame. One that has no key-frames yet has no such frame."""

    state: State
    reason: str | None
    recorded: date
    key_frames: int

    @property
    def condition(self) -> str:
        """Its state, and why."""
        return f"{self.state}: {self.reason}" if self.reason else self.state


@dataclass(frozen=True, eq=False)
class Division:
    """Says which of some sibling subjects any shot belongs to, so it holds while the library grows."""

    model: Model
    centres: NDArray[np.float32]
    chances: NDArray[np.float32]  # (centres, entries of the vocabulary): the mean among each cluster's shots
    meanings: Mapping[str, list[int]]  # the entries of the vocabulary that each name covers

    def names_of(self, vectors: NDArray[np.float32], chances: NDArray[np.float32]) -> NDArray[np.str_]:
        """Its cluster corrects a stray guess about one shot, and a sure guess takes it out of a mixed cluster."""
        blend = _OWN * chances + (1 - _OWN) * self.chances[(vectors @ self.centres.T).argmax(axis=1)]
        by_name = [np.full(len(blend), _SURE), *(blend[:, meant].sum(axis=1) for meant in self.meanings.values())]
        return np.asarray(np.array([NAMELESS, *self.meanings])[np.argmax(by_name, axis=0)])

    def main_rivals(self, name: str) -> NDArray[np.bool_]:
        """A mask of the name's entries and the commonest others. Among these, its chance is no less than among all."""
        commonest = np.argsort(-self.chances.sum(axis=0))[:_COMMONEST]
        return np.isin(np.arange(self.chances.shape[1]), [*self.meanings[name], *commonest])

    def may_get(self, name: str, chances: NDArray[np.float32]) -> NDArray[np.bool_]:
        """False for the shots that no cluster could bring up to that name."""
        own, of_clusters = (one[:, self.meanings[name]].sum(axis=1) for one in (chances, self.chances))
        return np.asarray(_OWN * own + (1 - _OWN) * of_clusters.max() >= _SURE)


@dataclass(frozen=True, kw_only=True)
class Subject(Hit):
    """Shots that show one kind of thing. As a hit, it is the shot that stands for them."""

    name: str
    shots: int
    estimated: bool  # `shots` was counted in a sample
    within: Subject | None = field(repr=False)
    division: Division = field(repr=False)

    @property
    def meaning(self) -> list[int]:
        return self.division.meanings.get(self.name, [])
