"""Describes a video that is not in the library, and stores it nowhere."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from shotfind.engine.errors import ShotfindError, UnreadableVideo
from shotfind.engine.indexing import chunks
from shotfind.engine.indexing.describe import describe
from shotfind.engine.indexing.embed import embed, share_out
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.media.video.key_frames import KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.models.devices import allowed_cores


def describe_video(path: Path, recipe: Recipe) -> tuple[chunks.Chunk, float]:
    """The library's columns for the video, but for `cut`, and its duration. `thumbnails` holds JPEGs as objects."""
    try:
        footage = probe(path)
    except UnreadableVideo as error:
        raise ShotfindError(f"{path}: {error}") from error
    frames, parts = KeyFrames(footage, recipe.sampling), []
    for chunk in describe(frames, recipe, embed_all=False):
        embedded = embed(recipe.model, "cpu", allowed_cores(), chunks.unpack(chunk.pop(chunks.MODEL_PICTURES)))
        chunk[chunks.THUMBNAILS] = np.array(chunks.unpack(chunk[chunks.THUMBNAILS]), object)
        parts.append(chunk | share_out(embedded, chunk["own_embedding"]))
    if not parts:
        raise ShotfindError(f"{path}: {frames.damage or 'no picture could be decoded'}")
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return columns, float(footage.duration or columns["time"][-1] + recipe.sampling.interval)
