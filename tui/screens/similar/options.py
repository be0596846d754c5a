"""How a video-to-video search is run: the mode, the weights and the algorithm."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from shotfind.engine import DESCRIPTORS, Mode, SimilarOptions, Weights
from shotfind.tui.screens.menu import Menu, Row, cycled
from shotfind.tui.widgets.lines import Ui

Scene = tuple[float, float] | None  # the part of the video that can be asked about alone
RunSearch = Callable[[SimilarOptions], None]

MODES: dict[Mode, str] = {"videos": "whole videos", "segments": "matching segments", "compile": "a compilation"}
ALGORITHMS = {"graph": "next-neighbour graph", "base-graph": "base graph", "sum": "weighted sum"}
SEMANTICS = {
    "concepts": "concepts and labels",
    "both": "embedding and labels",
    "embedding": "the embedding",
    "labels": "ImageNet labels",
}
DESCRIPTOR_NAMES = dict(zip(DESCRIPTORS, ("colour", "texture", "meaning", "motion"), strict=True))
_WEIGHT_STEP = 0.05


def in_words(weights: Weights) -> str:
    shares = zip(DESCRIPTOR_NAMES.values(), weights.shares, strict=True)
    return " · ".join(f"{name} {share:.0%}" for name, share in shares)


class SimilarMenu(Menu):
    def __init__(self, ui: Ui, options: SimilarOptions, scene: Scene, search: RunSearch) -> None:
        super().__init__(ui, "Options", self._option_rows)
        self._options, self._scene, self._search = options, scene, search

    def _option_rows(self) -> list[Row]:
        options, weighs = self._options, "Counts for whole videos and compilations."
        weights = [
            Row(f"Weight of {name}", f"{getattr(options.weights, descriptor):.2f}", note=weighs)._replace(
                adjust=partial(self._weigh, descriptor)
            )
            for descriptor, name in DESCRIPTOR_NAMES.items()
        ]
        part = "the shot" if (options.start, options.end) == self._scene else "the whole video"
        return [
            self._choice("Look for", "mode", MODES),
            *[Row("Ask about", part, adjust=self._switch_part)] * (self._scene is not None),
            *weights,
            self._choice("Score videos by", "algorithm", ALGORITHMS),
            self._choice("Compare meaning by", "semantic", SEMANTICS),
            Row("Shortest segment", f"{options.min_seconds:g} s", adjust=self._set_shortest),
        ]

    def _choice(self, label: str, option: str, names: dict[Any, str]) -> Row:
        value = getattr(self._options, option)
        return Row(label, names[value], adjust=lambda by: self._set(**{option: cycled(list(names), value, by)}))

    def _set(self, **changes: Any) -> None:
        self._options = replace(self._options, **changes)
        self._search(self._options)

    def _weigh(self, descriptor: str, direction: int) -> None:
        weights = vars(self._options.weights).copy()
        weights[descriptor] = min(max(round(weights[descriptor] / _WEIGHT_STEP + direction) * _WEIGHT_STEP, 0), 1)
        if any(weights.values()):
            self._set(weights=Weights(**weights))

    def _switch_part(self, direction: int) -> None:
        whole = SimilarOptions().start, SimilarOptions().end
        start, end = self._scene if self._scene and (self._options.start, self._options.end) == whole else whole
        self._set(start=start, end=end)

    def _set_shortest(self, direction: int) -> None:
        self._set(min_seconds=max(self._options.min_seconds + direction, 1))
