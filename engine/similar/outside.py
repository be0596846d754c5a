"""Describes a video that is not in the library, and stores it nowhere."""

from __future__ import annotations

from contextvars import copy_context
from pathlib import Path

import numpy as np

from shotfind.engine.errors import ShotfindError, UnreadableVideo
from shotfind.engine.indexing import chunks
from shotfind.engine.indexing.analyses.descriptors import Descriptors
from shotfind.engine.indexing.analyses.embeddings import Embeddings
from shotfind.engine.indexing.decoding import describe
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.pool import Worker, current_worker
from shotfind.engine.media.video.key_frames import KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.models.devices import allowed_cores
from shotfind.engine.store.columns import EMBEDDING_FROM, OWN_EMBEDDING, TIME, embedding_sources


def describe_video(path: Path, recipe: Recipe) -> tuple[chunks.Chunk, float]:
    """The columns that videos are compared by, and its duration. `thumbnails` holds JPEGs as objects."""
    try:
        footage = probe(path)
    except UnreadableVideo as error:
        raise ShotfindError(f"{path}: {error}") from error
    on_all_cores = copy_context()
    on_all_cores.run(current_worker.set, Worker(threads=allowed_cores()))
    frames, parts = KeyFrames(footage, recipe.sampling), []
    for chunk in describe(frames, recipe, [Descriptors()], embed_all=False, kept={}):
        embedded = on_all_cores.run(Embeddings().compute, recipe, chunks.unpack(chunk.pop(chunks.MODEL_PICTURES)))
        chunk[chunks.THUMBNAILS] = np.array(chunks.unpack(chunk[chunks.THUMBNAILS]), object)
        own = chunk[OWN_EMBEDDING.name]
        last_embedded = (np.cumsum(own) - 1)[embedding_sources(own, chunk[EMBEDDING_FROM.name])]
        parts.append(chunk | {name: rows[last_embedded] for name, rows in embedded.items()})
    if not parts:
        raise ShotfindError(f"{path}: {frames.damage or 'no picture could be decoded'}")
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return columns, float(footage.duration or columns[TIME.name][-1] + recipe.sampling.interval)
