"""Describes a video that is not in the library, and stores it nowhere."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing import chunks
from shotfind.engine.indexing.describe import describe
from shotfind.engine.indexing.embed import embed, share_out
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.media.key_frames import KeyFrames
from shotfind.engine.media.probe import UnreadableVideo, probe
from shotfind.engine.models.devices import allowed_cores


def describe_video(path: Path, recipe: Recipe) -> chunks.Chunk:
    """The library's columns for the video, but for `cut`. `thumbnails` is a column of JPEGs as objects."""
    try:
        frames = KeyFrames(probe(path), recipe.sampling)
    except UnreadableVideo as error:
        raise ShotfindError(f"{path}: {error}") from error
    parts = []
    for chunk in describe(frames, recipe, embed_all=False):
        embedded = embed(recipe.network, "cpu", allowed_cores(), chunks.unpack(chunk.pop(chunks.MODEL_PICTURES)))
        chunk[chunks.THUMBNAILS] = np.array(chunks.unpack(chunk[chunks.THUMBNAILS]), object)
        parts.append(chunk | share_out(embedded, chunk["own_embedding"]))
    if not parts:
        raise ShotfindError(f"{path}: {frames.damage or 'no picture could be decoded'}")
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
