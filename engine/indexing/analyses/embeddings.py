"""What the model sees in a key-frame: its embedding, and its likeliest ImageNet labels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import embedding, scenes
from shotfind.engine.indexing import chunks
from shotfind.engine.indexing.analysis import Run
from shotfind.engine.indexing.column_analysis import ColumnAnalysis
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.store import videos
from shotfind.engine.store.columns import CHANGE, CUT, OWN_EMBEDDING, Column, Rows
from shotfind.engine.store.results import Due
from shotfind.engine.store.writer import Arrays

# The two planes are half as wide as the model's embedding. See `embedding.Codes`.
EMBEDDING_HIGH = Column("embedding_high", np.uint8)
EMBEDDING_LOW = Column("embedding_low", np.uint8)
EMBEDDING_SCALE = Column("embedding_scale", np.float32)
EMBEDDING = EMBEDDING_HIGH, EMBEDDING_LOW, EMBEDDING_SCALE
LABEL = Column("label", np.uint16, (embedding.LABELS_KEPT,))
LABEL_PROBABILITY = Column("label_probability", np.float16, (embedding.LABELS_KEPT,))

GPU_BATCH = 256
_CPU_BATCH = 4  # pictures for each core: a few seconds of work
_LOADING_SECONDS = 600  # torch and a model's weights, from a slow network disk


class Embeddings(ColumnAnalysis):
    name = "embeddings"
    depends_on = ("model", "revision")
    runs_model = True
    stage = "model"

    def columns(self, recipe: Recipe) -> tuple[Column, ...]:
        planes = (plane._replace(shape=(recipe.model.width // 2,)) for plane in (EMBEDDING_HIGH, EMBEDDING_LOW))
        return *planes, EMBEDDING_SCALE, LABEL, LABEL_PROBABILITY

    def prepare(self, run: Run, videos: list[Due]) -> None:
        """Fix the library's revision of the model, and export it now so that the first search is quick."""
        run.recipe = replace(run.recipe, model=run.recipe.model.pinned(run.meter.downloading))
        run.meter.enter("download", "preparing the model")
        run.recipe.model.graphs(run.meter.downloading)
        run.meter.pictures_waiting = sum(len(self.rows_left(run, video)) for video in videos)

    def batch_size(self, run: Run) -> int:
        return GPU_BATCH if run.on_gpu else _CPU_BATCH * run.cores

    def chosen(self, run: Run, rows: Rows) -> NDArray[np.bool_]:
        return run.writer.read(OWN_EMBEDDING, rows)

    def jpegs(self, run: Run, video: Due, rows: Rows) -> Iterator[bytes]:
        """Clean pictures from the spool. Where it has none, as for an offline video and a new model: thumbnails."""
        for spooled in videos.spooled(run.writer.catalogue, video.id):
            held = video.first_row + spooled.first + np.arange(spooled.key_frames)
            if len(rows) and rows[0] <= held[-1] and (jpegs := chunks.model_pictures(run.writer.spool / spooled.file)):
                by_row = dict(zip(held[run.writer.read(OWN_EMBEDDING, held)].tolist(), jpegs, strict=True))
                before, inside, rows = np.split(rows, rows.searchsorted([held[0], held[-1] + 1]))
                yield from super().jpegs(run, video, before)
                yield from (by_row[row] for row in inside.tolist())
        yield from super().jpegs(run, video, rows)

    def compute(self, recipe: Recipe, jpegs: Sequence[bytes]) -> Arrays:
        from shotfind.engine.descriptors.thumbnail import decode
        from shotfind.engine.models.image_encoder import image_encoder, squash

        worker = current_worker.get()
        worker.heartbeat(_LOADING_SECONDS)
        encoder = image_encoder(recipe.model, worker.device, worker.threads)
        worker.heartbeat()
        vectors, chances = encoder(np.stack([squash(decode(jpeg), recipe.model.picture_side) for jpeg in jpegs]))
        arrays: list[NDArray[Any]] = [*embedding.encode(embedding.rotate(vectors)), *embedding.top_labels(chances)]
        return {column.name: values for column, values in zip(self.columns(recipe), arrays, strict=True)}

    def store(self, run: Run, video: Due, first_row: int, arrays: Arrays) -> None:
        """Also judges the cuts again, now that the embeddings can help, and frees the spool."""
        super().store(run, video, first_row, arrays)
        writer, end_row = run.writer, first_row + len(arrays[LABEL.name])
        rows = np.arange(max(first_row - 1, video.first_row), end_row)  # each is judged beside the one before
        vectors = embedding.decode(*(writer.read(column, rows) for column in EMBEDDING))
        cuts = scenes.cuts_by_embedding(vectors, writer.read(CHANGE, rows), run.recipe.model.cut_distance)
        writer.overwrite(rows[0] + 1, {CUT.name: cuts})
        writer.delete_after_commit(videos.unspool(writer.catalogue, video.id, end_row - video.first_row))
        pictures = int(self.chosen(run, np.arange(first_row, end_row)).sum())
        run.meter.embedded(pictures, (end_row - first_row) * run.recipe.sampling.interval)
