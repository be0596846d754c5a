"""The task of the model pass: pictures to the columns that the model fills."""

from __future__ import annotations

import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import embedding
from shotfind.engine.indexing import chunks
from shotfind.engine.models.image_encoder import image_encoder, squash
from shotfind.engine.models.model import Model


def embed(model: Model, device: str, threads: int, pictures: Sequence[bytes]) -> chunks.Chunk:
    """One row for each JPEG."""
    from shotfind.engine.descriptors.thumbnail import decode

    squares = np.stack([squash(decode(picture), model.picture_side) for picture in pictures])
    return _columns(*image_encoder(model, device, threads)(squares))


def unembedded(model: Model, count: int) -> chunks.Chunk:
    """The rows that stand in until the model has run."""
    nothing = _columns(np.zeros((1, model.width), np.float32), np.zeros((1, 1000), np.float32))
    return {name: row.repeat(count, axis=0) for name, row in nothing.items()}


def share_out(embedded: chunks.Chunk, own: NDArray[np.bool_]) -> chunks.Chunk:
    """One row for each key-frame: those that barely changed repeat the last that the model saw."""
    return {name: values[np.cumsum(own) - 1] for name, values in embedded.items()}


def spooled_pictures(path: Path) -> list[bytes] | None:
    """None if the file is lost, as when a library was copied without its spool."""
    try:
        with np.load(path) as arrays:
            return chunks.unpack(arrays[chunks.MODEL_PICTURES])
    except (FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile):
        return None


def _columns(embeddings: NDArray[np.float32], probabilities: NDArray[np.float32]) -> chunks.Chunk:
    label, probability = embedding.top_labels(probabilities)
    columns = *embedding.encode(embedding.rotate(embeddings)), label, probability
    return dict(zip((*embedding.COLUMNS, "label", "label_probability"), columns, strict=True))
