"""The task of the pixel pass: a stretch of video to chunks. It is the same in any pool."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shotfind.engine.descriptors import color_grid, edges, histograms, scenes, sift, signature, thumbnail
from shotfind.engine.indexing import chunks
from shotfind.engine.indexing.lane import current_lane
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.indexing.survey import unchanged
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.media.video.key_frames import KeyFrame, KeyFrames
from shotfind.engine.models.image_encoder import squash

_MODEL_QUALITY = 95  # as JPEG without chroma subsampling, which the model cannot tell from the frame


class Outcome(NamedTuple):
    chunk_count: int
    damage: str | None
    decoded_until: float


@dataclass(frozen=True)
class Span:
    file: FoundFile
    footage: Footage
    start: float
    end: float
    recipe: Recipe
    embed_all: bool
    stem: Path  # of its chunks' files

    def chunk_path(self, number: int) -> Path:
        return self.stem.with_name(f"{self.stem.name}-{number}.npz")

    def __call__(self) -> Outcome:
        frames = KeyFrames(self.footage, self.recipe.sampling, self.start, self.end, current_lane.get().gpu)
        count = 0
        with unchanged(self.file):
            for chunk in describe(frames, self.recipe, self.embed_all):
                chunks.save(chunk, self.chunk_path(count))
                count += 1
        return Outcome(count, frames.damage, frames.decoded_until)


def describe(frames: Iterable[KeyFrame], recipe: Recipe, embed_all: bool) -> Iterator[chunks.Chunk]:
    """Every chunk's first key-frame gets its own embedding, so that the model can take chunks one by one."""
    remaining, previous = iter(frames), None
    while True:
        rows: list[dict[str, Any]] = []
        thumbnails, pictures, embedded, embedded_at = [], [], None, 0.0
        for frame in islice(remaining, chunks.CHUNK_ROWS):
            current_lane.get().beat()
            seen = color_grid.describe(frame.picture)
            own = embed_all or embedded is None or color_grid.needs_embedding(seen, embedded, frame.time - embedded_at)
            if own:
                embedded, embedded_at = seen, frame.time
                square = squash(frame.picture, recipe.model.picture_side)
                pictures.append(thumbnail.encode(square, _MODEL_QUALITY, full_chroma=True))
            thumbnails.append(thumbnail.describe(frame.picture))
            change = 100 if previous is None else color_grid.change(seen, previous)
            flags = {"own_embedding": own, "change": np.uint8(change), "blank": color_grid.is_blank(seen)}
            rows.append(_descriptors(frame, recipe) | flags)
            previous = seen
        if not rows:
            return
        columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        yield columns | {
            chunks.THUMBNAILS: chunks.pack(thumbnails),
            chunks.MODEL_PICTURES: chunks.pack(pictures),
        }


def _descriptors(frame: KeyFrame, recipe: Recipe) -> dict[str, Any]:
    regions = signature.describe(frame.picture, recipe.signature)
    return {
        "time": np.float64(frame.time),
        "signature": regions,
        "dominant": signature.dominant_colors(regions),
        "edges": edges.describe(frame.picture),
        "hsv": histograms.hsv(frame.picture),
        "sift": sift.describe(frame.picture),
        "motion": np.zeros(histograms.MOTION_SHAPE, np.uint8) if frame.clip is None else histograms.motion(frame.clip),
        "jump": np.uint8(0 if frame.clip is None else scenes.jump(frame.clip)),
    }
