"""The work of the key-frames analysis: a span of a video to chunks of rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shotfind.engine.descriptors import color_grid, histograms, thumbnail
from shotfind.engine.indexing.column_analysis import PictureAnalysis
from shotfind.engine.indexing.decoding import chunks
from shotfind.engine.indexing.identity import reading
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.media.blocks import Hashes, hashing_reads
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.media.video.key_frames import KeyFrame, KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.models.image_encoder import squash
from shotfind.engine.store.columns import (
    BLANK,
    CHANGE,
    EMBEDDING_FROM,
    KEPT_EMBEDDING,
    MOTION,
    OWN_EMBEDDING,
    POSTER,
    SHOT,
    TIME,
    Column,
)

_MODEL_QUALITY = 95  # as JPEG without chroma subsampling, which the model cannot tell from the frame
# Of a video that is decoded again: by the time of each old key-frame, that of the one whose embedding it has.
Kept = Mapping[float, float]


class Decoded(NamedTuple):
    chunks: list[Path]
    damage: str | None
    until: float
    hashes: Hashes  # of the blocks that were read


@dataclass(frozen=True)
class Span:
    file: FoundFile
    footage: Footage
    start: float
    end: float
    recipe: Recipe
    analyses: Sequence[PictureAnalysis]  # that run on its key-frames on the way
    embed_all: bool
    kept: Kept
    stem: Path  # of its chunks' files
    hashes_blocks: bool

    def chunk_path(self, number: int) -> Path:
        return self.stem.with_name(f"{self.stem.name}-{number}.npz")

    def __call__(self) -> Decoded:
        from shotfind.engine.indexing.decoding.shots import ShotKeyFrames  # loads numba, which only a worker needs

        part = self.footage, self.recipe.sampling, self.start, self.end, current_worker.get().gpu
        frames = KeyFrames(*part) if self.recipe.sampling.codec_key_frames else ShotKeyFrames(*part)
        paths: list[Path] = []
        with reading(self.file), hashing_reads(self.hashes_blocks) as hashes:
            for chunk in describe(frames, self.recipe, self.analyses, self.embed_all, self.kept):
                paths.append(self.chunk_path(len(paths)))
                chunks.save(chunk, paths[-1])
        return Decoded(paths, frames.damage, frames.decoded_until, hashes)


def read_footage(file: FoundFile) -> Footage:
    with reading(file):
        return probe(file.path)


def describe(
    frames: Iterable[KeyFrame], recipe: Recipe, analyses: Sequence[PictureAnalysis], embed_all: bool, kept: Kept
) -> Iterator[chunks.Chunk]:
    """No key-frame takes its embedding from another chunk, so that the model can take chunks one by one."""
    remaining, previous = iter(frames), None
    while batch := list(islice(remaining, chunks.CHUNK_ROWS)):
        grids = [color_grid.describe(frame.picture) for frame in batch]
        rows, thumbnails, pictures = [], [], []
        for frame, grid, row in zip(batch, grids, _embedding_plan(batch, grids, embed_all, kept), strict=True):
            current_worker.get().heartbeat()
            if row[OWN_EMBEDDING] and not row[KEPT_EMBEDDING]:
                square = squash(frame.picture, recipe.model.picture_side)
                pictures.append(thumbnail.encode(square, _MODEL_QUALITY, full_chroma=True))
            thumbnails.append(thumbnail.describe(frame.picture))
            row |= {
                TIME: frame.time,
                SHOT: frame.shot,
                POSTER: frame.is_poster,
                CHANGE: 100 if previous is None else color_grid.change(grid, previous),
                BLANK: color_grid.is_blank(grid),
                MOTION: np.zeros(MOTION.shape) if frame.clip is None else histograms.motion(frame.clip),
            }
            for analysis in analyses:
                row.update(zip(analysis.columns(recipe), analysis.describe(frame.picture, recipe), strict=True))
            rows.append(row)
            previous = grid
        columns = {column.name: np.array([row[column] for row in rows], column.dtype) for column in rows[0]}
        yield columns | {chunks.THUMBNAILS: chunks.pack(thumbnails), chunks.MODEL_PICTURES: chunks.pack(pictures)}


def _embedding_plan(
    frames: list[KeyFrame], grids: list[color_grid.ColorGrid], embed_all: bool, kept: Kept
) -> Iterator[dict[Column, Any]]:
    """For each key-frame: whether the model sees it, or which one it repeats, or that it keeps its embedding."""
    for _, group in groupby(range(len(frames)), lambda number: frames[number].shot):
        numbers = list(group)
        shot = [frames[number] for number in numbers]
        poster = next((number for number, frame in enumerate(shot) if frame.is_poster), None)
        sources = color_grid.choose_embedded([frame.time for frame in shot], grids[numbers[0] :][: len(shot)], poster)
        for number, (frame, source) in enumerate(zip(shot, sources, strict=True)):
            seen_at = kept.get(frame.time)  # the frame that its old embedding was made from
            if seen_at is not None and (seen_at == frame.time or (seen_at >= frame.shot[0] and not frame.is_poster)):
                yield {OWN_EMBEDDING: seen_at == frame.time, EMBEDDING_FROM: 0, KEPT_EMBEDDING: True}
            else:
                offset = 0 if embed_all or kept else source - number
                yield {OWN_EMBEDDING: offset == 0, EMBEDDING_FROM: offset, KEPT_EMBEDDING: False}
