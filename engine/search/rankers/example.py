"""Ranking by likeness to an example: a key-frame or a part of one, a picture file or a URL (thesis §6.2)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import embedding
from shotfind.engine.errors import ShotfindError
from shotfind.engine.models.image_encoder import image_encoder, squash
from shotfind.engine.models.model import Model
from shotfind.engine.paths import absolute
from shotfind.engine.search.fusion import Evidence
from shotfind.engine.search.query.query import Detail, Frame, Query, Step
from shotfind.engine.search.query.query_file import is_url
from shotfind.engine.search.rankers.ranker import (
    Explanation,
    Kept,
    Ranker,
    cached,
    embedded_rows,
    has_embeddings,
    no_matches,
    note_missing_zones,
    row_of,
)
from shotfind.engine.search.scans.semantic import Vector, similarity, vectors
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.files import best_copy
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.video import IndexedVideo
from shotfind.engine.zones import ZONES, part_of

_CACHED_VECTORS = 64
_details = Kept[Vector]()


class ExampleRanker(Ranker):
    modality = "example"

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        super().__init__(snapshot, model)
        self._evidence = cached(_likeness, snapshot, model, size=16)
        self._anywhere = cached(_likeness_anywhere, snapshot, model)

    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        if not step.image:
            return
        if not has_embeddings(self.snapshot, explanation):
            yield no_matches(self.snapshot)
        elif isinstance(step.image, Detail):
            note_missing_zones(self.snapshot, explanation)
            yield self._anywhere(step.image)
        elif not isinstance(step.image, Frame):
            yield self._evidence(_embed_picture(self.model, step.image).tobytes())
        elif len(rows := embedded_rows(self.snapshot, [step.image], explanation)):
            yield self._evidence(vectors(self.snapshot, rows).tobytes())
        else:
            yield no_matches(self.snapshot)


def _likeness(snapshot: Snapshot, model: Model, vector: bytes) -> Evidence:
    """The vector comes as bytes, which can key a cache."""
    scale = np.float32(model.example_scale)
    return similarity(snapshot, scale * np.frombuffer(vector, np.float32), float(scale * model.weak_example))


def _likeness_anywhere(snapshot: Snapshot, model: Model, detail: Detail) -> Evidence:
    """The model sees the detail as a picture of its own. Each key-frame answers with its likest zone."""
    from shotfind.engine.search.scans.zones import zone_scores  # loads numba

    vector = embed_detail(snapshot, model, detail) * np.float32(model.example_scale)
    whole = similarity(snapshot, vector, model.example_scale * model.weak_example)
    return whole.plus(zone_scores(snapshot, vector, range(len(ZONES)), lambda products: products.max(axis=0)))


def embed_detail(snapshot: Snapshot, model: Model, detail: Detail) -> Vector:
    """Cut from the key-frame in its file; from its thumbnail if the file cannot be read."""
    row = row_of(snapshot, detail)
    video, time = int(snapshot.videos_at(np.array([row]))[0]), float(snapshot.column(TIME)[row])
    copy = best_copy(snapshot.copies(video))
    key = model, copy, time, snapshot.thumbnail(row), detail.box
    if (vector := _details.get(key)) is None:
        picture = IndexedVideo(snapshot, video, copy[0] if copy else detail.video).picture(time)
        vector = _embed(model, part_of(picture, detail.box))
    return _details.keep(key, vector, _CACHED_VECTORS)


def example_picture(source: Path | str) -> NDArray[np.uint8]:
    """The picture in a file or at an http(s) URL, upright and without black bars."""
    from shotfind.engine.media.pictures.commons import web_picture
    from shotfind.engine.media.pictures.files import read_picture

    return web_picture(source) if isinstance(source, str) and is_url(source) else read_picture(absolute(source))


def _embed_picture(model: Model, source: Path | str) -> Vector:
    if isinstance(source, str) and is_url(source):
        return _vector(model, source, 0)
    try:
        return _vector(model, absolute(source), absolute(source).stat().st_ctime_ns)
    except OSError as error:
        raise ShotfindError(f"cannot read the picture {source}: {error.strerror}") from error


@lru_cache(_CACHED_VECTORS)
def _vector(model: Model, source: Path | str, changed: int) -> Vector:
    """`changed` is the file's time of change, so that an edited picture is embedded again."""
    return _embed(model, example_picture(source))


def _embed(model: Model, picture: NDArray[np.uint8]) -> Vector:
    return embedding.rotate(image_encoder(model)(squash(picture, model.picture_side)[None]).embeddings[0])
