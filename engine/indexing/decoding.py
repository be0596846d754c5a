"""The work of the key-frames analysis: a span of a video to chunks of rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shotfind.engine.descriptors import color_grid, histograms, scenes, thumbnail
from shotfind.engine.indexing import chunks
from shotfind.engine.indexing.column_analysis import PictureAnalysis
from shotfind.engine.indexing.identity import reading
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.media.video.key_frames import KeyFrame, KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.models.image_encoder import squash
from shotfind.engine.store.columns import BLANK, CHANGE, JUMP, MOTION, OWN_EMBEDDING, TIME, Column

_MODEL_QUALITY = 95  # as JPEG without chroma subsampling, which the model cannot tell from the frame


class Decoded(NamedTuple):
    chunks: list[Path]
    damage: str | None
    until: float


@dataclass(frozen=True)
class Span:
    file: FoundFile
    footage: Footage
    start: float
    end: float
    recipe: Recipe
    analyses: Sequence[PictureAnalysis]  # that run on its key-frames on the way
    embed_all: bool
    stem: Path  # of its chunks' files

    def chunk_path(self, number: int) -> Path:
        return self.stem.with_name(f"{self.stem.name}-{number}.npz")

    def __call__(self) -> Decoded:
        frames = KeyFrames(self.footage, self.recipe.sampling, self.start, self.end, current_worker.get().gpu)
        paths: list[Path] = []
        with reading(self.file):
            for chunk in describe(frames, self.recipe, self.analyses, self.embed_all):
                paths.append(self.chunk_path(len(paths)))
                chunks.save(chunk, paths[-1])
        return Decoded(paths, frames.damage, frames.decoded_until)


def read_footage(file: FoundFile) -> Footage:
    with reading(file):
        return probe(file.path)


def describe(
    frames: Iterable[KeyFrame], recipe: Recipe, analyses: Sequence[PictureAnalysis], embed_all: bool
) -> Iterator[chunks.Chunk]:
    """Every chunk's first key-frame gets its own embedding, so that the model can take chunks one by one."""
    remaining, previous = iter(frames), None
    while True:
        rows: list[dict[Column, Any]] = []
        thumbnails, pictures, embedded, embedded_at = [], [], None, 0.0
        for frame in islice(remaining, chunks.CHUNK_ROWS):
            current_worker.get().heartbeat()
            grid = color_grid.describe(frame.picture)
            own = embed_all or embedded is None or color_grid.needs_embedding(grid, embedded, frame.time - embedded_at)
            if own:
                embedded, embedded_at = grid, frame.time
                square = squash(frame.picture, recipe.model.picture_side)
                pictures.append(thumbnail.encode(square, _MODEL_QUALITY, full_chroma=True))
            thumbnails.append(thumbnail.describe(frame.picture))
            row: dict[Column, Any] = {
                TIME: frame.time,
                OWN_EMBEDDING: own,
                CHANGE: 100 if previous is None else color_grid.change(grid, previous),
                BLANK: color_grid.is_blank(grid),
                MOTION: np.zeros(MOTION.shape) if frame.clip is None else histograms.motion(frame.clip),
                JUMP: 0 if frame.clip is None else scenes.jump(frame.clip),
            }
            for analysis in analyses:
                row.update(zip(analysis.columns(recipe), analysis.describe(frame.picture, recipe), strict=True))
            rows.append(row)
            previous = grid
        if not rows:
            return
        columns = {column.name: np.array([row[column] for row in rows], column.dtype) for column in rows[0]}
        yield columns | {chunks.THUMBNAILS: chunks.pack(thumbnails), chunks.MODEL_PICTURES: chunks.pack(pictures)}
