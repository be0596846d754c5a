"""Ranking by likeness to an example: a key-frame, a picture file or a picture on the web (thesis §6.2)."""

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
from shotfind.engine.search.query.query import Frame, Query, Step
from shotfind.engine.search.query.query_file import is_url
from shotfind.engine.search.rankers.ranker import Explanation, Ranker, cached, embedded_rows, has_embeddings, no_matches
from shotfind.engine.search.scans.semantic import Vector, similarity, vectors
from shotfind.engine.store.snapshot import Snapshot


class ExampleRanker(Ranker):
    modality = "example"

    def __init__(self, snapshot: Snapshot, model: Model) -> None:
        super().__init__(snapshot, model)
        self._evidence = cached(_likeness, snapshot, model, size=16)

    def evidence(self, step: Step, query: Query, explanation: Explanation) -> Iterator[Evidence]:
        if not step.image:
            return
        if not has_embeddings(self.snapshot, explanation):
            yield no_matches(self.snapshot)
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


@lru_cache(64)
def _vector(model: Model, source: Path | str, changed: int) -> Vector:
    """`changed` is the file's time of change, so that an edited picture is embedded again."""
    picture = squash(example_picture(source), model.picture_side)
    embeddings, _ = image_encoder(model)(picture[None])
    return embedding.rotate(embeddings[0])
