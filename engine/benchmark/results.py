"""What a benchmark returns."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    measure: str  # what the value is
    value: float  # a share or a cosine
    least: float  # that passes
    cause: str = ""  # of a failure, where it is known

    @property
    def passed(self) -> bool:
        return self.value >= self.least


@dataclass(frozen=True)
class Timing:
    """All in seconds. On a GPU the stages overlap, so they add up to more than the whole."""

    footage: float
    whole: float
    start_up: float  # until decoding began
    decoding: float  # in which any span was being decoded and described
    model_loading: float  # by which the model's first task outlasted the usual batch; 0 if there was no other
    model: float  # in which any batch was being embedded, without the loading
    footage_on_nvdec: float


@dataclass(frozen=True)
class Benchmark:
    setting: dict[str, str]  # the devices, the versions, the model and the video
    timing: Timing
    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)
