"""What the model sees in a key-frame: its embedding, its zones, and its likeliest ImageNet labels.

The model is slow, so it goes over the archive twice. First it sees each shot's poster, which then stands for the
whole shot. Then it sees the other key-frames in which the picture has changed.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import embedding, scenes, zone_codes
from shotfind.engine.indexing.analysis import Run
from shotfind.engine.indexing.column_analysis import LEFT_ALONE, ColumnAnalysis, picture_in
from shotfind.engine.indexing.decoding import chunks
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.models import hub
from shotfind.engine.models.model import Model
from shotfind.engine.models.sentences import everyday_sentences, sentence_vectors, typical_queries
from shotfind.engine.store import results, videos
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import (
    CHANGE,
    CUT,
    EMBEDDING_FROM,
    KEPT_EMBEDDING,
    OWN_EMBEDDING,
    POSTER,
    SHOT,
    TIME,
    Column,
    Rows,
    embedding_sources,
    nearest_each,
    shot_starts,
)
from shotfind.engine.store.results import Due
from shotfind.engine.store.writer import Arrays
from shotfind.engine.zones import ZONES

# The two planes are half as wide as the model's embedding. See `embedding.Codes`.
EMBEDDING_HIGH = Column("embedding_high", np.uint8)
EMBEDDING_LOW = Column("embedding_low", np.uint8)
EMBEDDING_SCALE = Column("embedding_scale", np.float32)
EMBEDDING = EMBEDDING_HIGH, EMBEDDING_LOW, EMBEDDING_SCALE
LABEL = Column("label", np.uint16, (embedding.LABELS_KEPT,))
LABEL_PROBABILITY = Column("label_probability", np.float16, (embedding.LABELS_KEPT,))
ZONE_BITS = Column("zone_bits", np.uint8, (len(ZONES), zone_codes.BITS // 8))
ZONE_SCALE = Column("zone_scale", np.float32, (len(ZONES),))  # zeros in a row that has no zones yet
# Its mean cosine with the nearest everyday sentences, less a typical frame's: how well it matches whatever is typed.
HUBNESS = Column("hubness", np.float32)
_BACK_FILLED = ZONE_BITS, ZONE_SCALE, HUBNESS  # format 1 had none of these
_COLUMNS = *EMBEDDING, LABEL, LABEL_PROBABILITY, *_BACK_FILLED

GPU_BATCH = 256
_NEAREST_SENTENCES = 16
_CPU_BATCH = 4  # pictures for each core: a few seconds of work
_LOADING_SECONDS = 600  # torch and a model's weights, from a slow network disk


class _ModelAnalysis(ColumnAnalysis):
    runs_model = True
    quick = False

    def prepare(self, run: Run, videos: list[Due]) -> None:
        """Fix the library's revision of the model, and export it now so that the first search is quick."""
        run.recipe = replace(run.recipe, model=run.recipe.model.pinned(run.meter.downloading))
        if not run.recipe.model.graph_folder.is_dir():
            run.meter.enter("download", "preparing the model")
            run.recipe.model.graphs(run.meter.downloading)
        run.meter.pictures_in_pass = left = sum(len(self.work_left(run, video)) for video in videos)
        run.meter.pictures_waiting = left if self.stage == "refine" else max(left, run.meter.pictures_waiting)

    def batch_size(self, run: Run) -> int:
        return GPU_BATCH if run.on_gpu else _CPU_BATCH * run.cores

    def jpegs(self, run: Run, video: Due, rows: Rows) -> Iterator[bytes]:
        """Clean pictures from the spool. Where it has none, as for an offline video and a new model: thumbnails."""
        writer, spooled = run.writer, videos.spooled(run.writer.catalogue, video.id)

        @lru_cache(2)
        def pictures_in(chunk: videos.Spooled) -> dict[int, bytes]:
            held = video.rows[chunk.first :][: chunk.key_frames]
            held = held[writer.read(OWN_EMBEDDING, held) & ~writer.read(KEPT_EMBEDDING, held)]
            return dict(zip(held.tolist(), chunks.model_pictures(writer.spool / chunk.file) or (), strict=False))

        for row in rows.tolist():
            number = bisect_right(spooled, row - video.first_row, key=lambda chunk: chunk.first) - 1
            yield (number >= 0 and pictures_in(spooled[number]).get(row)) or writer.thumbnails(np.array([row]))[0]

    def compute(self, recipe: Recipe, jpegs: Sequence[bytes]) -> Arrays:
        from shotfind.engine.models.image_encoder import image_encoder, squash

        _load(recipe.model)
        worker = current_worker.get()
        encoder = image_encoder(recipe.model, worker.device, worker.threads)
        worker.heartbeat(10 * len(jpegs) * recipe.model.core_seconds)  # a batch for a GPU may fall to one core
        seen = encoder(np.stack([squash(picture_in(jpeg), recipe.model.picture_side) for jpeg in jpegs]), self.quick)
        arrays: list[NDArray[Any]] = [
            *embedding.encode(embedding.rotate(seen.embeddings)),
            *embedding.top_labels(seen.probabilities),
            *zone_codes.encode(embedding.rotate(seen.zones), _error_weights(recipe.model)),
            _hubness(recipe.model, seen.embeddings),
        ]
        return {column.name: values for column, values in zip(_COLUMNS, arrays, strict=True)}

    def stored(self, run: Run, video: Due, pictures: int, until: float) -> None:
        run.meter.embedded(pictures, video.id, min(until, video.duration) - video.until)


class Embeddings(_ModelAnalysis):
    name = "embeddings"
    depends_on = ("model", "revision")
    stage = "model"

    def columns(self, recipe: Recipe) -> tuple[Column, ...]:
        planes = (plane._replace(shape=(recipe.model.width // 2,)) for plane in _COLUMNS[:2])
        return *planes, *_COLUMNS[2:]

    def sources(self, run: Run, video: Due) -> Rows:
        """A row takes the poster that it repeats, or else its shot's nearest. Without shots, this pass does all."""
        is_poster, final = run.writer.read(POSTER, video.rows), _own_sources(run, video)
        if not len(posters := np.flatnonzero(is_poster)):
            return _unless_kept(run, video, final)
        shots = np.cumsum(shot_starts(run.writer.read(TIME, video.rows), run.writer.read(SHOT, video.rows)))
        position = shots * len(shots) + np.arange(len(shots))  # puts shots further apart than any two rows of one
        return _unless_kept(
            run, video, np.where(is_poster[final], final, posters[nearest_each(position[posters], position)])
        )


class _LaterPass(_ModelAnalysis):
    """Writes into the columns of `Embeddings`."""

    stage = "refine"

    def version_in(self, catalogue: Catalogue, recipe: Recipe) -> dict[str, Any]:
        return super().version_in(catalogue, recipe) | {"of": results.newest(catalogue).get(Embeddings.name)}


class RefinedEmbeddings(_LaterPass):
    """When it is done with a video, it splits the long takes."""

    name = "refined embeddings"
    follows = Embeddings.name
    quick = True  # the shot's poster has had a full look

    def sources(self, run: Run, video: Due) -> Rows:
        """Rows that repeat a poster have its embedding already."""
        posters, sources = run.writer.read(POSTER, video.rows), _own_sources(run, video)
        refined = _unless_kept(run, video, sources)
        return np.where(posters[sources] | ~posters.any(), LEFT_ALONE, refined)

    def stored(self, run: Run, video: Due, pictures: int, until: float) -> None:
        super().stored(run, video, pictures, until)
        passed = int(run.writer.read(TIME, video.rows).searchsorted(until))
        run.writer.delete_after_commit(videos.unspool(run.writer.catalogue, video.id, passed))
        if until == math.inf:
            run.writer.overwrite(video.rows, {CUT.name: _cuts(run, video.rows)})


class MissingZones(_LaterPass):
    """For embeddings that format 1 made. It sees their thumbnails, and leaves the embeddings themselves alone."""

    name = "zones"
    follows = RefinedEmbeddings.name

    def prepare(self, run: Run, videos: list[Due]) -> None:
        super().prepare(run, videos)
        run.meter.pictures_without_zones = max(run.meter.pictures_without_zones - run.meter.pictures_in_pass, 0)

    def sources(self, run: Run, video: Due) -> Rows:
        has_zones = run.writer.read(ZONE_SCALE, video.rows).any(axis=1)
        return np.where(has_zones, LEFT_ALONE, video.first_row + _own_sources(run, video))

    def compute(self, recipe: Recipe, jpegs: Sequence[bytes]) -> Arrays:
        arrays = super().compute(recipe, jpegs)
        return {column.name: arrays[column.name] for column in _BACK_FILLED}


def count_without_zones(run: Run) -> int:
    """The pictures that `MissingZones` will see, also in videos that have other work to come first."""
    numbers = {type(one): number for one, number in run.analyses.items()}
    due = partial(results.due, run.writer.catalogue)
    unseen = {video.id for video in due(numbers[Embeddings]) if not video.has_stand_ins}
    seen = [video.rows for video in due(numbers[MissingZones]) if video.key_frames and video.id not in unseen]
    if run.is_rebuild or not seen:
        return 0
    rows = np.concatenate(seen)
    return int((run.writer.read(OWN_EMBEDDING, rows) & ~run.writer.read(ZONE_SCALE, rows).any(axis=1)).sum())


def load_early(run: Run) -> None:
    """Loading keeps only one core busy, so it is done beside other work. A model's first use is left to `prepare`."""
    model = run.recipe.model
    if (model.revision or hub.cached(model.repo, model.files)) and (model := model.pinned()).graph_folder.is_dir():
        run.pool.submit(partial(_load, model), runs_model=True)


def _load(model: Model) -> None:
    """Into this worker, which keeps it."""
    from shotfind.engine.models.image_encoder import image_encoder

    worker = current_worker.get()
    worker.heartbeat(_LOADING_SECONDS)
    image_encoder(model, worker.device, worker.threads)
    zone_codes.encode(np.empty((0, len(ZONES), model.width), np.float32), _error_weights(model))  # loads its kernel


@cache
def _everyday_vectors(model: Model) -> NDArray[np.float32]:
    return sentence_vectors(model, everyday_sentences())


@cache
def _error_weights(model: Model) -> NDArray[np.float32]:
    """A model that reads no text has no queries to favour."""
    queries = typical_queries(model) if model.text else np.empty((0, model.width), np.float32)
    return zone_codes.error_weights(embedding.rotate(queries))


def _hubness(model: Model, embeddings: NDArray[np.float32]) -> NDArray[np.float32]:
    """Nearest-neighbour normalisation (Chowdhury et al. 2024)."""
    if not model.text:
        return np.zeros(len(embeddings), np.float32)
    cosines = np.einsum("ij,kj->ik", embeddings, _everyday_vectors(model))  # unlike BLAS, alike in any batch
    return np.asarray(np.sort(cosines)[:, -_NEAREST_SENTENCES:].mean(axis=1) - np.float32(model.text.typical_hubness))


def _own_sources(run: Run, video: Due) -> Rows:
    return embedding_sources(run.writer.read(OWN_EMBEDDING, video.rows), run.writer.read(EMBEDDING_FROM, video.rows))


def _unless_kept(run: Run, video: Due, sources: Rows) -> Rows:
    """The sources as rows of the library, but for the rows that have kept their embedding from before.

    A new model's columns have no stand-ins, and so keep nothing.
    """
    kept = run.writer.read(KEPT_EMBEDDING, video.rows) & bool(video.has_stand_ins)
    return np.where(kept, LEFT_ALONE, video.first_row + sources)


def _cuts(run: Run, rows: Rows) -> NDArray[np.bool_]:
    """Where a video's scenes start, now that the embeddings can help."""
    writer, model = run.writer, run.recipe.model

    def vectors(some: Rows) -> NDArray[np.float32]:
        return embedding.decode(*(writer.read(column, some) for column in EMBEDDING))

    times, shots = writer.read(TIME, rows), writer.read(SHOT, rows)
    if not shots.any():
        return np.append(True, scenes.cuts_by_embedding(vectors(rows), writer.read(CHANGE, rows), model.cut_distance))
    cuts = shot_starts(times, shots)
    for first, stop in pairwise([*np.flatnonzero(cuts).tolist(), len(rows)]):
        if times[stop - 1] - times[first] >= scenes.LONG_TAKE:
            parts = scenes.parts_of_take(times[first:stop], vectors(rows[first:stop]), model.cut_distance)
            cuts[first:stop][parts] = True
    return cuts
