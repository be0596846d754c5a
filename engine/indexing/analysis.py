"""What an analysis is: one thing that shotfind learns about a video. The loop runs whichever are missing."""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from shotfind.engine.indexing.options import Extra, Stage
from shotfind.engine.indexing.progress import ProgressMeter
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.pool import Pool
from shotfind.engine.line import Line, Source
from shotfind.engine.media.blocks import FileDigest
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.store.catalogue import POLL_SECONDS, Catalogue
from shotfind.engine.store.columns import Column
from shotfind.engine.store.results import Due, Output
from shotfind.engine.store.words import lines
from shotfind.engine.store.writer import Writer

Item = TypeVar("Item")
Result = TypeVar("Result")
_COMMIT_SECONDS = 0.25
_TASKS_AHEAD = 3  # for each worker
_RESULTS_HELD = 16  # for each worker, behind a slow task. A stop loses them.


@dataclass(frozen=True)
class Task:
    """`work` runs in a worker, and `store` takes its result in the indexer."""

    reaches: Mapping[int, float]  # by video: the time up to which it is then done, which at its end is infinite
    work: Callable[[], Any] | None  # None if there is nothing to compute
    store: Callable[[Any], None] = lambda _: None
    salvage: Callable[[Exception], None] = lambda _: None  # in place of `store`, if the work has failed


class Analysis(ABC):
    name: ClassVar[str]  # in the catalogue
    version: ClassVar[int] = 1  # raise it, and every library computes this analysis again
    depends_on: ClassVar[tuple[str, ...]] = ()  # parts of `Recipe.to_json`, which count like the version
    follows: ClassVar[str | None] = None  # the name of an analysis that must be done with a video first
    output: ClassVar[Output]
    reads_file: ClassVar[bool] = True  # else it reads the library, and so also runs on offline videos
    runs_model: ClassVar[bool] = False
    option: ClassVar[Extra | None] = None  # it runs only while this is on, and no video is pending without it
    core_seconds: ClassVar[float] = 0  # with an option: about what a second of footage costs
    stage: ClassVar[Stage] = "decode"

    def columns(self, recipe: Recipe) -> tuple[Column, ...]:
        return ()

    def version_in(self, catalogue: Catalogue, recipe: Recipe) -> dict[str, Any]:
        """All that its results depend on. Those of another version are computed again."""
        parts = recipe.to_json()
        return {"version": self.version} | {name: parts[name] for name in self.depends_on}

    def pace(self, catalogue: Catalogue) -> float:
        """`core_seconds`, as the library's settings make it."""
        return self.core_seconds

    def prepare(self, run: Run, videos: list[Due]) -> None:  # noqa: B027
        """Before its tasks, if it has any: fetch a model, or tell the meter how much there is to do."""

    @abstractmethod
    def tasks(self, run: Run, videos: Iterable[Due]) -> Iterator[Task]:
        """Their results are stored in this order."""


class LineAnalysis(Analysis):
    """From a file to timed lines of text, which replace those that it gave before."""

    output = "lines"
    source: ClassVar[Source]
    span_seconds: ClassVar[float] = math.inf  # of footage in one task, and so the most that a kill can undo

    @abstractmethod
    def read(self, file: FoundFile, start: float, end: float) -> Iterable[Line]:
        """The lines that begin from `start` up to `end`, in a worker. The last span's `end` is infinite."""

    def reader(self, run: Run) -> Callable[[FoundFile, float, float], Iterable[Line]]:
        """`read`, with whatever else it needs to know of the run."""
        return self.read

    def tasks(self, run: Run, videos: Iterable[Due]) -> Iterator[Task]:
        for video in videos:
            spans = round((video.duration - video.until) / self.span_seconds)
            seams = [video.until + number * self.span_seconds for number in range(1, spans)]
            for span in pairwise([video.until, *seams, math.inf]):
                work = partial(self.reader(run), run.files[video.id][0], *span)
                yield Task({video.id: span[1]}, work, partial(self.store, run, video, span))

    def store(self, run: Run, video: Due, span: tuple[float, float], found: Iterable[Line]) -> None:
        lines.replace_lines(run.writer.catalogue, video.id, self.source, [found], span=span)
        if self.option:
            run.meter.files_done += span[1] == math.inf
            seconds = max(min(span[1], video.duration) - span[0], 0)
            run.meter.advance(self.stage, seconds, Path(run.files[video.id][0].path).name)


@dataclass
class Run:
    """What the analyses of one indexing run share."""

    writer: Writer
    pool: Pool
    meter: ProgressMeter
    recipe: Recipe
    is_rebuild: bool = False  # nothing that was computed before is kept
    on_gpu: bool = False  # the model runs on one
    cores: int = 1  # that a task which runs the model on a CPU gets
    check: Callable[[], None] = lambda: None  # called often, and only after a commit. It raises to end the work.
    analyses: dict[Analysis, int] = field(default_factory=dict)  # in order, each with its id in the catalogue
    files: dict[int, list[FoundFile]] = field(default_factory=dict)  # by video: those that the scan has found
    digests: dict[int, FileDigest] = field(default_factory=dict)  # by video, while its decoders hash it
    ready_for_digest: list[int] = field(default_factory=list)  # those of them that have been decoded
    notes: list[str] = field(default_factory=list)  # for the user, at the end
    _committed: float = field(default_factory=time.monotonic)

    def in_order(
        self, items: Iterable[Item], work_for: Callable[[Item], Callable[[], Result] | None], runs_model: bool = False
    ) -> Iterator[tuple[Item, Result | Exception | None]]:
        """Each item with the result of its work, whichever worker finishes first. So any pool gives equal rows.

        It keeps ahead of its caller, who may queue other work for each result, and goes on past a slow item.
        """
        window: deque[tuple[Item, Future[Result] | None]] = deque()
        ahead = _TASKS_AHEAD * self.pool.width
        try:
            for item in items:
                work = work_for(item)
                window.append((item, self.pool.submit(work, runs_model) if work else None))
                if not window[0][1] or window[0][1].done():
                    yield self._result(*window.popleft())
                while len(window) > ahead:
                    unfinished = [future for _, future in window if future and not future.done()]
                    if window[0][1] not in unfinished or len(window) > _RESULTS_HELD * self.pool.width:
                        yield self._result(*window.popleft())
                    elif len(unfinished) > ahead:
                        self._wait_for_any(unfinished)
                    else:
                        break
            while window:
                yield self._result(*window.popleft())
        finally:  # if the caller has turned to other work
            for _, future in window:
                if future:
                    future.cancel()

    def _wait_for_any(self, futures: list[Future[Result]]) -> None:
        """Marks cannot be stored during a transaction, so none lasts through a wait."""
        self.writer.commit()
        self.check()
        while not wait(futures, _COMMIT_SECONDS, FIRST_COMPLETED).done:
            self.check()
        self._committed = time.monotonic()

    def _result(self, item: Item, future: Future[Result] | None) -> tuple[Item, Result | Exception | None]:
        if future and not future.done():
            self._wait_for_any([future])
        elif time.monotonic() - self._committed > _COMMIT_SECONDS:
            self.writer.commit()
            self.check()
            time.sleep(3 * POLL_SECONDS)  # in which a mark gets its turn
            self._committed = time.monotonic()
        try:
            return item, future.result() if future else None
        except Exception as error:
            if isinstance(error, ImportError | ConnectionError) or (isinstance(error, OSError) and error.errno):
                raise  # the installation, the cluster or the library's disk, so no fault of the video's
            return item, error
