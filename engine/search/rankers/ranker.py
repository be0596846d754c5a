"""What a ranker is, and the steps that several of them share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from threading import Lock
from typing import ClassVar, Generic, TypeVar

import numpy as np

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_SCALE, ZONE_SCALE
from shotfind.engine.models.model import Model
from shotfind.engine.search.fusion import Evidence
from shotfind.engine.search.query.query import Frame, Modality, Query, Step
from shotfind.engine.search.results import Meaning
from shotfind.engine.store.snapshot import Rows, Snapshot

T = TypeVar("T")


@dataclass
class Explanation:
    """What the user is told beside the hits. Repeats are dropped later."""

    notes: list[str] = field(default_factory=list)
    meanings: list[Meaning] = field(default_factory=list)


class Ranker(ABC):
    """Turns one field of a step into evidence. It lives as long as its snapshot, so it may cache what it likes."""

    modality: ClassVar[Modality]  # the field of `Importance` that weighs it; at 0, the ranker is not asked

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        self.snapshot, self.model = snapshot, model

    @abstractmethod
    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        """Yields nothing if the step leaves this ranker's field empty."""


def cached(function: Callable[..., T], *given: object, size: int = 8) -> Callable[..., T]:
    """`function` with its first arguments given, and its latest results kept. Evidence takes 4 bytes a key-frame.

    Never cache a method on its own object. That is a reference cycle, which keeps a snapshot's files open until
    the garbage collector runs.
    """
    return lru_cache(size)(partial(function, *given))


class Kept(Generic[T]):
    """Results that outlive snapshots, which change often during indexing. They must not refer to one."""

    def __init__(self) -> None:
        self._results: dict[Hashable, T] = {}  # the latest last
        self._lock = Lock()

    def get(self, key: Hashable) -> T | None:
        return self._results.get(key)

    def keep(self, key: Hashable, result: T, size: int) -> T:
        with self._lock:
            self._results.pop(key, None)
            self._results[key] = result
            while len(self._results) > size:
                del self._results[next(iter(self._results))]
        return result


def no_matches(snapshot: Snapshot) -> Evidence:
    return Evidence(np.zeros(snapshot.rows, np.float32), matches=np.zeros(snapshot.rows, bool))


def row_of(snapshot: Snapshot, frame: Frame) -> int:
    video = snapshot.video_of(frame.video)
    if video is None:
        raise ShotfindError(f"the query refers to {frame.video}, which is not in the library: index it")
    return snapshot.row_at(video, frame.time)


def embedded_rows(snapshot: Snapshot, frames: Sequence[Frame], explanation: Explanation) -> Rows:
    """The rows of those frames that have an embedding."""
    rows = np.array([row_of(snapshot, frame) for frame in frames], np.int64)
    if not snapshot.filled(EMBEDDING_SCALE)[rows].all():
        explanation.notes.append("the model has not reached that frame yet")
    return np.asarray(rows[snapshot.filled(EMBEDDING_SCALE)[rows]])


def has_embeddings(snapshot: Snapshot, explanation: Explanation) -> bool:
    """Whether any row has one. Unless all do, the user is told how many."""
    if snapshot.is_filled(EMBEDDING_SCALE):
        return True
    done, live = np.count_nonzero(snapshot.filled(EMBEDDING_SCALE)), np.count_nonzero(snapshot.live)
    explanation.notes.append(f"text and examples reach {100 * done // live}% of the library so far")
    return bool(done)


def note_missing_zones(snapshot: Snapshot, explanation: Explanation) -> None:
    """Their share is taken from a sample of the rows."""
    stride = snapshot.rows // 4096 + 1
    scales = snapshot.column(ZONE_SCALE)[::stride, 0][snapshot.live[::stride]]
    if (done := int(np.count_nonzero(scales))) < len(scales):
        explanation.notes.append(f"search by place reaches {100 * done // len(scales)}% of the library so far")
