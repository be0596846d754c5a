"""When and where the workers really did the tasks of a run."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shotfind.engine.benchmark.results import Check, Timing
from shotfind.engine.indexing.decoding.spans import Span
from shotfind.engine.indexing.workers.local import Attempt
from shotfind.engine.models.devices import nvdec_fault


class Work(NamedTuple):
    """An attempt without its task, whose pictures would fill the memory."""

    device: str
    start: float
    end: float
    error: str
    stretch: tuple[float, float] = (0, 0)  # of the video, for a span


class Timeline:
    """Of one run over one video."""

    def __init__(self) -> None:
        self.spans: list[Work] = []
        self.batches: list[Work] = []

    def add(self, attempt: Attempt) -> None:
        error = "" if attempt.error is None else str(attempt.error) or repr(attempt.error)
        work = Work(attempt.device, attempt.start, attempt.end, error)
        if isinstance(attempt.task, Span):
            self.spans.append(work._replace(stretch=(attempt.task.start, attempt.task.end)))
        elif attempt.runs_model:
            self.batches.append(work)

    def timing(self, start: float, end: float, footage: float) -> Timing:
        """Of a run from `start` to `end` on the monotonic clock."""
        model, loading = [], 0.0
        for device in {batch.device for batch in self.batches}:
            first, *others = sorted(batch for batch in self.batches if batch.device == device)
            usual = statistics.median([batch.end - batch.start for batch in others] or [math.inf])
            loaded = max(first.end - usual, first.start)
            model += [first._replace(start=loaded), *others]
            loading = max(loading, loaded - first.start)
        on_nvdec = [span.stretch for span in self.spans if span.device != "cpu" and not span.error]
        return Timing(
            footage=footage,
            whole=end - start,
            start_up=min(span.start for span in self.spans) - start,
            decoding=_busy_seconds(self.spans),
            model_loading=loading,
            model=_busy_seconds(model),
            footage_on_nvdec=sum(min(last, footage) - min(first, footage) for first, last in on_nvdec),
        )


def gpu_checks(devices: Sequence[str], timelines: Sequence[Timeline]) -> list[Check]:
    """Whether the GPUs did the work. What fails on them goes to the CPU, whose results would pass any other check."""
    checks = []
    if devices[0].startswith("cuda"):
        offered = [span for timeline in timelines for span in timeline.spans if span.device != "cpu"]
        checks.append(_done_on_gpu("NVDEC", "share of its spans that it decoded", offered, nvdec_fault()))
    if devices[0] != "cpu":
        batches = [batch for timeline in timelines for batch in timeline.batches]
        checks.append(_done_on_gpu("model", "share of the batches that ran on the GPU", batches))
    return checks


def _done_on_gpu(name: str, measure: str, attempts: list[Work], cause: str = "") -> Check:
    done = sum(work.device != "cpu" and not work.error for work in attempts)
    cause = cause or next((work.error for work in attempts if work.error), "")
    return Check(name, measure, done / max(len(attempts), 1), 1, cause)


def _busy_seconds(attempts: Iterable[Work]) -> float:
    busy, reached = 0.0, -math.inf
    for work in sorted(attempts, key=lambda work: work.start):
        busy += max(work.end - max(work.start, reached), 0)
        reached = max(reached, work.end)
    return busy
