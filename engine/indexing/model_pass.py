"""Runs the model over the spool, in batches that span videos, and stores what it says."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from typing import NamedTuple

import numpy as np

from shotfind.engine.descriptors import embedding, scenes
from shotfind.engine.indexing.chunks import Chunk
from shotfind.engine.indexing.embed import embed, share_out, spooled_pictures
from shotfind.engine.indexing.meter import Meter
from shotfind.engine.indexing.pool import Pool
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.models.model import Model
from shotfind.engine.store.writer import Writer

SPOOL_LIMIT = 100_000  # pictures, about 4 GB; decoding waits for the model beyond this
_GPU_BATCH = 256
_CPU_BATCH = 4  # pictures for each thread: short enough that Ctrl-C is quick


class _Entry(NamedTuple):
    video_id: int
    first: int
    rows: int
    pictures: int
    file: str | None
    first_row: int  # in the columns


@dataclass
class ModelPass:
    writer: Writer
    recipe: Recipe
    devices: Sequence[str]
    jobs: int
    cluster: Pool | None
    meter: Meter

    def __post_init__(self) -> None:
        self._on_gpu = self.devices[0] != "cpu" and not self.cluster
        self._batch = _GPU_BATCH if self._on_gpu else _CPU_BATCH * self.jobs
        self._threads = {device: ThreadPoolExecutor(1) for device in self.devices}
        self._next_device = cycle(self.devices)
        self._model: Model | None = None
        self.meter.pictures_waiting = sum(entry.pictures for entry in self._entries() if entry.file)
        self.meter.picture_seconds = 0 if self._on_gpu else self.recipe.model.core_seconds / self.jobs

    def take_turn(self) -> None:
        """Between spans: a GPU takes each full batch. A CPU leaves its cores to decoding while it can."""
        if self.meter.pictures_waiting >= (self._batch * len(self.devices) if self._on_gpu else SPOOL_LIMIT):
            # After a change of model, the rows without spooled pictures are about to be decoded again.
            self._embed([entry for entry in self._entries() if entry.file])
            self.meter.enter("decode")

    def drain(self) -> None:
        self._embed(self._entries())

    def _embed(self, entries: list[_Entry]) -> None:
        self.writer.commit()
        self.meter.pictures_waiting = sum(entry.pictures for entry in entries)
        if entries:
            self._model = self._model or self._prepare()
            self.meter.enter("model")
            under_way: deque[tuple[list[_Entry], list[Future[Chunk]]]] = deque()
            for group in self._groups(entries):
                under_way.append((group, self._submit(self._model, group)))
                if len(under_way) > (self.cluster.width if self.cluster else len(self.devices)):
                    self._store(*under_way.popleft())
            while under_way:
                self._store(*under_way.popleft())

    def close(self) -> None:
        for thread in self._threads.values():
            thread.shutdown(wait=False, cancel_futures=True)

    def _entries(self) -> list[_Entry]:
        rows = self.writer.catalogue.query(
            "SELECT video, first, count, pictures, file, first_row + first FROM spool JOIN videos ON id = video"
            " WHERE id IN (SELECT video FROM files) ORDER BY 6"
        )
        return [_Entry(*row) for row in rows]

    def _prepare(self) -> Model:
        """Fix the library's revision of the model, and export it now so that the first search is quick."""
        model = self.recipe.model.pinned(self.meter.downloading)
        self.writer.catalogue.set("recipe", replace(self.recipe, model=model).to_json())
        self.writer.commit()
        self.meter.enter("download", "preparing the model")
        model.graphs(self.meter.downloading)
        return model

    def _groups(self, entries: list[_Entry]) -> Iterator[list[_Entry]]:
        group: list[_Entry] = []
        for entry in entries:
            group.append(entry)
            if sum(member.pictures for member in group) >= self._batch:
                yield group
                group = []
        if group:
            yield group

    def _submit(self, model: Model, group: list[_Entry]) -> list[Future[Chunk]]:
        pictures = [picture for entry in group for picture in self._pictures(entry)]
        futures = []
        for first in range(0, len(pictures), self._batch):
            batch = pictures[first : first + self._batch]
            device = next(self._next_device)
            submit: Callable[[Callable[[], Chunk]], Future[Chunk]] = (self.cluster or self._threads[device]).submit
            futures.append(submit(partial(embed, model, device, 1 if self.cluster else self.jobs, batch)))
        return futures

    def _pictures(self, entry: _Entry) -> list[bytes]:
        spooled = spooled_pictures(self.writer.spool / entry.file) if entry.file else None
        if spooled:
            return spooled
        own = self.writer.columns["own_embedding"].read(entry.first_row, entry.rows)
        thumbnails = self.writer.thumbnails(entry.first_row, entry.rows)
        return [thumbnails[row] for row in np.flatnonzero(own)]

    def _store(self, group: list[_Entry], futures: list[Future[Chunk]]) -> None:
        batches = []
        footage = sum(entry.rows for entry in group) * self.recipe.sampling.interval / len(futures)
        for future in futures:
            batches.append(future.result())
            self.meter.pictures_done += len(batches[-1]["label"])
            self.meter.pictures_waiting -= len(batches[-1]["label"])
            self.meter.advance("model", footage)
        embedded = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
        for entry in group:
            own = self.writer.columns["own_embedding"].read(entry.first_row, entry.rows)
            self.writer.overwrite(entry.first_row, share_out(embedded, own))
            embedded = {name: values[own.sum() :] for name, values in embedded.items()}
            self._recut(entry)
            self.writer.catalogue.change("DELETE FROM spool WHERE video = ? AND first = ?", *entry[:2])
        self.writer.commit()
        for entry in group:
            if entry.file:
                with suppress(FileNotFoundError):
                    (self.writer.spool / entry.file).unlink()

    def _recut(self, entry: _Entry) -> None:
        """A video's first key-frame starts a scene anyway, and serves as the context of the others."""
        first = entry.first_row - (entry.first > 0)
        count = entry.first_row + entry.rows - first
        *codes, changes = (self.writer.columns[name].read(first, count) for name in (*embedding.COLUMNS, "change"))
        cuts = scenes.cuts_by_embedding(embedding.decode(*codes), changes, self.recipe.model.cut_distance)
        self.writer.overwrite(first + 1, {"cut": cuts})
