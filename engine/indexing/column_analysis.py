"""Analyses that turn the pictures of key-frames into columns."""

from __future__ import annotations

import math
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


class _Picture(NamedTuple):
    video: Due
    row: int
    end_row: int  # the rows up to here repeat its results
    end_time: float
    jpeg: bytes


class ColumnAnalysis(Analysis):
    """It works on JPEGs that the library holds, in batches that span videos."""

    output = "columns"
    reads_file = False

    @abstractmethod
    def compute(self, recipe: Recipe, jpegs: Sequence[bytes]) -> Arrays:
        """A row of each column for each picture, in a worker."""

    def batch_size(self, run: Run) -> int:
        return 256

    def chosen(self, run: Run, rows: Rows) -> NDArray[np.bool_]:
        """Which of a video's rows it looks at. Each other row repeats the results of the one before."""
        return np.ones(len(rows), bool)

    def jpegs(self, run: Run, video: Due, rows: Rows) -> Iterator[bytes]:
        for first in range(0, len(rows), 256):
            yield from run.writer.thumbnails(rows[first : first + 256])

    def store(self, run: Run, video: Due, first_row: int, arrays: Arrays) -> None:
        run.writer.overwrite(first_row, arrays)

    def rows_left(self, run: Run, video: Due) -> Rows:
        """The chosen rows that are not done yet."""
        rows = video.first_row + np.arange(video.key_frames)
        return rows[self.chosen(run, rows) & (run.writer.read(TIME, rows) >= video.until)]

    def tasks(self, run: Run, videos: Iterable[Due]) -> Iterator[Task]:
        batch: list[_Picture] = []
        for video in videos:
            rows = self.rows_left(run, video)
            end_rows = [*rows[1:].tolist(), video.first_row + video.key_frames]
            end_times = [*run.writer.read(TIME, rows[1:]).tolist(), math.inf]
            for picture in zip(rows.tolist(), end_rows, end_times, self.jpegs(run, video, rows), strict=True):
                batch.append(_Picture(video, *picture))
                if len(batch) == self.batch_size(run):
                    yield self._task(run, batch)
                    batch = []
        if batch:
            yield self._task(run, batch)

    def _task(self, run: Run, batch: list[_Picture]) -> Task:
        work = partial(self.compute, run.recipe, [picture.jpeg for picture in batch])
        reaches = {picture.video.id: picture.end_time for picture in batch}
        return Task(reaches, work, partial(self._store_batch, run, batch))

    def _store_batch(self, run: Run, batch: list[_Picture], arrays: Arrays) -> None:
        for video, group in groupby(range(len(batch)), lambda number: batch[number].video):
            numbers = list(group)
            repeated = np.repeat(numbers, [batch[number].end_row - batch[number].row for number in numbers])
            self.store(run, video, batch[numbers[0]].row, {name: rows[repeated] for name, rows in arrays.items()})


class PictureAnalysis(ColumnAnalysis):
    """A quick function of one picture. It runs while a video is decoded, and on the thumbnails of one that has been."""

    @abstractmethod
    def describe(self, picture: NDArray[np.uint8], recipe: Recipe) -> tuple[ArrayLike, ...]:
        """From an RGB picture to a row of each of its columns, in their order."""

    def compute(self, recipe: Recipe, jpegs: Sequence[bytes]) -> Arrays:
        from shotfind.engine.descriptors.thumbnail import decode

        current_worker.get().heartbeat(len(jpegs))
        by_column = zip(*(self.describe(decode(jpeg), recipe) for jpeg in jpegs), strict=True)
        pairs = zip(self.columns(recipe), by_column, strict=True)
        return {column.name: np.array(values, column.dtype) for column, values in pairs}
