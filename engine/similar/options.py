"""What a video-to-video search should look for."""

from __future__ import annotations

import math
from dataclasses import astuple, dataclass
from typing import Literal, get_args

from shotfind.engine.errors import ShotfindError

Mode = Literal["videos", "segments", "compile"]
Algorithm = Literal["graph", "base-graph", "sum"]
Semantic = Literal["concepts", "both", "embedding", "labels"]
DESCRIPTORS = ("color", "texture", "semantic", "motion")  # the order of LxTube's eq. 2


@dataclass(frozen=True)
class Weights:
    """How much each descriptor counts: α, β, γ and θ of LxTube's eq. 2. Only their ratios matter."""

    color: float = 0.05
    texture: float = 0.1
    semantic: float = 0.8
    motion: float = 0.05

    def __post_init__(self) -> None:
        values = astuple(self)
        if not (all(value >= 0 for value in values) and 0 < sum(values) < math.inf):
            raise ShotfindError(f"the weights are {list(values)}: give numbers from 0 up, not all 0")

    @property
    def shares(self) -> tuple[float, ...]:
        """The weights scaled to add up to 1."""
        values = astuple(self)
        return tuple(value / sum(values) for value in values)


@dataclass(frozen=True)
class SimilarOptions:
    mode: Mode = "videos"
    top: int = 20  # a compilation is never cut short
    min_seconds: float = 3.0  # the shortest segment
    max_gap: float = 2.0  # seconds inside a segment that need not match
    weights: Weights = Weights()  # segments have their own test of what is the same footage
    algorithm: Algorithm = "graph"  # how whole videos are scored
    # The model's embedding, its ImageNet probabilities, or the mean of both. For whole videos, "concepts" first
    # weights the embedding towards what words can tell apart; otherwise it is "both".
    semantic: Semantic = "concepts"
    start: float = 0.0  # the part of the query video to ask about, in seconds
    end: float = math.inf
    inside: tuple[str, ...] = ()  # files, folders or globs that hold the results; any one may match

    def __post_init__(self) -> None:
        for name, choices in (("mode", Mode), ("algorithm", Algorithm), ("semantic", Semantic)):
            if (value := getattr(self, name)) not in get_args(choices):
                raise ShotfindError(f"there is no {name} {value!r}: use {', '.join(get_args(choices))}")
        if self.top < 1:
            raise ShotfindError(f"top is {self.top}: ask for at least 1")
        for name, seconds in (("shortest segment", self.min_seconds), ("longest gap", self.max_gap)):
            if not 0 <= seconds < math.inf:
                raise ShotfindError(f"the {name} is {seconds:g}: give seconds, from 0 up")
        if not 0 <= self.start < self.end:
            raise ShotfindError(f"the span is {self.start:g} to {self.end:g} s: start from 0 up, and end later")
