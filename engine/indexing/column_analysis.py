"""Analyses that turn the pictures of key-frames into columns."""

from __future__ import annotations

import math
import sys
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shotfind.engine.indexing.analysis import Analysis, Run, Task
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.store.columns import TIME, Rows
from shotfind.engine.store.results import Due
from shotfind.engine.store.writer import Arrays

LEFT_ALONE = -1  # in place of a source


class _Picture(NamedTuple):
    video: Due
    rows: Rows  # that get its results
    until: float  # the video is then done up to this time
    jpeg: bytes


def picture_in(jpeg: bytes) -> NDArray[np.uint8]:
    """Black if the JPEG is damaged. To fail would keep the whole library on the old version of an analysis."""
    from shotfind.engine.descriptors import thumbnail

    try:
        return thumbnail.decode(jpeg)
    except OSError as error:
        print(f"a damaged thumbnail counts as black: {error}", file=sys.stderr)
        return np.zeros((180, 320, 3), np.uint8)


class ColumnAnalysis(Analysis):
    """It works on JPEGs that the library holds, in batches that span videos."""

    output = "columns"
    reads_file = False

    @abstractmethod
    def compute(self, recipe: Recipe, jpegs: Sequence[bytes]) -> Arrays:
        """A row of each column for each picture, in a worker."""

    def batch_size(self, run: Run) -> int:
        return 256

    def sources(self, run: Run, video: Due) -> Rows:
        """For each of the video's rows, the row whose picture gives it its results."""
        return video.rows

    def jpegs(self, run: Run, video: Due, rows: Rows) -> Iterator[bytes]:
        for first in range(0, len(rows), 256):
            yield from run.writer.thumbnails(rows[first : first + 256])

    def stored(self, run: Run, video: Due, pictures: int, until: float) -> None:
        """Called in the same transaction, each time that some of a video's results have been written."""

    def work_left(self, run: Run, video: Due) -> list[tuple[int, Rows]]:
        """Each picture that has yet to be looked at: its row, and those that get its results, by the first of them."""
        sources = self.sources(run, video)
        is_left = (sources != LEFT_ALONE) & (run.writer.read(TIME, video.rows) >= video.until)
        order = np.argsort(sources[is_left], kind="stable")
        distinct, firsts = np.unique(sources[is_left][order], return_index=True)
        groups = zip(distinct.tolist(), np.split(video.rows[is_left][order], firsts[1:]), strict=False)
        return sorted(groups, key=lambda group: group[1][0])

    def tasks(self, run: Run, videos: Iterable[Due]) -> Iterator[Task]:
        batch: list[_Picture] = []
        for video in videos:
            if not (left := self.work_left(run, video)):
                yield Task({video.id: math.inf}, None, partial(self._store_nothing, run, video))
                continue
            if video.tries and batch:  # it may be what made its batch fail, and must not take others along again
                yield self._task(run, batch)
                batch = []
            sources, targets = zip(*left, strict=True)
            untils = [*run.writer.read(TIME, np.array([rows[0] for rows in targets]))[1:].tolist(), math.inf]
            for picture in zip(targets, untils, self.jpegs(run, video, np.array(sources)), strict=True):
                batch.append(_Picture(video, *picture))
                if len(batch) == self.batch_size(run) or (video.tries and batch[-1].until == math.inf):
                    yield self._task(run, batch)
                    batch = []
        if batch:
            yield self._task(run, batch)

    def _task(self, run: Run, batch: list[_Picture]) -> Task:
        work = partial(self.compute, run.recipe, [picture.jpeg for picture in batch])
        return Task({picture.video.id: picture.until for picture in batch}, work, partial(self._store, run, batch))

    def _store(self, run: Run, batch: list[_Picture], arrays: Arrays) -> None:
        for video, group in groupby(range(len(batch)), lambda number: batch[number].video):
            numbers = list(group)
            rows = np.concatenate([batch[number].rows for number in numbers])
            repeated = np.repeat(numbers, [len(batch[number].rows) for number in numbers])
            run.writer.overwrite(rows, {name: values[repeated] for name, values in arrays.items()})
            self.stored(run, video, len(numbers), batch[numbers[-1]].until)

    def _store_nothing(self, run: Run, video: Due, _: None) -> None:
        self.stored(run, video, 0, math.inf)


class PictureAnalysis(ColumnAnalysis):
    """A quick function of one picture. It runs while a video is decoded, and on the thumbnails of one that has been."""

    @abstractmethod
    def describe(self, picture: NDArray[np.uint8], recipe: Recipe) -> tuple[ArrayLike, ...]:
        """From an RGB picture to a row of each of its columns, in their order."""

    def compute(self, recipe: Recipe, jpegs: Sequence[bytes]) -> Arrays:
        current_worker.get().heartbeat(len(jpegs))
        by_column = zip(*(self.describe(picture_in(jpeg), recipe) for jpeg in jpegs), strict=True)
        pairs = zip(self.columns(recipe), by_column, strict=True)
        return {column.name: np.array(values, column.dtype) for column, values in pairs}
