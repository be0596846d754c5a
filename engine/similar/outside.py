"""Describes a video that is not in the library, and stores it nowhere."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextvars import copy_context
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from shotfind.engine.descriptors import thumbnail
from shotfind.engine.errors import ShotfindError, UnreadableVideo
from shotfind.engine.indexing.analyses.descriptors import Descriptors
from shotfind.engine.indexing.analyses.embeddings import Embeddings
from shotfind.engine.indexing.decoding import chunks
from shotfind.engine.indexing.decoding.spans import describe
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.pool import Worker, current_worker
from shotfind.engine.media.video.key_frames import KeyFrame, KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.models.devices import allowed_cores
from shotfind.engine.similar.query_video import QueryVideo, Samples, ends_earlier
from shotfind.engine.store.columns import EMBEDDING_FROM, OWN_EMBEDDING, TIME, embedding_sources

LONGEST_INTERVAL = 1.0  # seconds between key-frames, however sparse the library's are
SAMPLE_INTERVAL = 0.2  # seconds at most, so that one sample nearly coincides with each key-frame of a source
_BATCH = 16  # key-frames between reports of progress


def describe_video(
    path: Path, recipe: Recipe, start: float, end: float, on_progress: Callable[[float], None]
) -> QueryVideo:
    """Only the part from `start` to `end` is decoded."""
    try:
        footage = probe(path)
    except UnreadableVideo as error:
        raise ShotfindError(f"{path}: {error}") from error
    if footage.duration and start > footage.duration:
        raise ends_earlier(path, footage.duration)
    interval = min(recipe.sampling.interval, LONGEST_INTERVAL)
    every = math.ceil(interval / SAMPLE_INTERVAL)
    sampling = replace(recipe.sampling, interval=interval / every, codec_key_frames=False)
    first, last = start // interval * interval, min(end, footage.duration or math.inf)
    frames = KeyFrames(footage, sampling, first, end)
    times: list[float] = []
    jpegs: list[bytes] = []

    def key_frames() -> Iterator[KeyFrame]:
        for number, frame in enumerate(frames):
            times.append(frame.time)
            jpegs.append(thumbnail.describe(np.asarray(cv2.cvtColor(frame.picture, cv2.COLOR_RGB2GRAY), np.uint8)))
            if number % every == 0:
                yield frame

    on_progress(0)
    remaining, parts = key_frames(), list[chunks.Chunk]()
    while batch := list(islice(remaining, _BATCH)):
        parts.extend(_described(batch, recipe))
        on_progress(min((batch[-1].time - first) / max(last - first, interval), 1))
    if not parts:
        raise ShotfindError(f"{path}: {frames.damage or 'no picture could be decoded'}{' there' * (start > 0)}")
    on_progress(1)
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    duration = float(footage.duration or columns[TIME.name][-1] + interval)
    return QueryVideo(path, duration, columns, Samples(np.array(times), jpegs.__getitem__), (first, end))


def _described(frames: list[KeyFrame], recipe: Recipe) -> Iterator[chunks.Chunk]:
    """The columns that videos are compared by. `thumbnails` holds JPEGs as objects."""
    on_all_cores = copy_context()
    on_all_cores.run(current_worker.set, Worker(threads=allowed_cores()))
    for chunk in describe(frames, recipe, [Descriptors()], embed_all=False, kept={}):
        embedded = on_all_cores.run(Embeddings().compute, recipe, chunks.unpack(chunk.pop(chunks.MODEL_PICTURES)))
        chunk[chunks.THUMBNAILS] = np.array(chunks.unpack(chunk[chunks.THUMBNAILS]), object)
        own = chunk[OWN_EMBEDDING.name]
        last_embedded = (np.cumsum(own) - 1)[embedding_sources(own, chunk[EMBEDDING_FROM.name])]
        yield chunk | {name: rows[last_embedded] for name, rows in embedded.items()}
