"""How well a device's library of a video agrees with the CPU's.

The CPU's model is an approximation, which may differ from the exact one by more than swapped colour channels do.
So the limits against it are loose, and a GPU is also held to the exact model.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shotfind.engine.benchmark.results import Check
from shotfind.engine.descriptors import embedding, thumbnail
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING, EMBEDDING_SCALE, LABEL, ZONE_BITS, ZONE_SCALE
from shotfind.engine.library import Library
from shotfind.engine.models.wordnet import label_names
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import OWN_EMBEDDING, POSTER, SHOT, TIME, Rows
from shotfind.engine.store.snapshot import Snapshot

_LEVELS = 2  # of 255; a wrong range or colour matrix moves a picture by more
_BEST_HITS = 3  # near ties may change places


def agreement(cpu: Library, device: Library) -> list[Check]:
    """Each library holds the same one video."""
    expected, found = _snapshot(cpu), _snapshot(device)
    rows, others = _same_frames(expected, found)
    same_shots = (expected.take(SHOT, rows) == found.take(SHOT, others)).all(axis=1)
    same_frames = same_shots.sum() / max(expected.rows, found.rows)
    pairs = zip(rows, others, strict=True)
    alike = [_are_alike(expected.thumbnail(row), found.thumbnail(other)) for row, other in pairs]
    rows, others = _embedded_by_both(expected, found)
    labelled = (expected.take(LABEL, rows)[:, :1] == found.take(LABEL, others)).any(axis=1)
    # What the CPU sees in the shots makes texts that have an answer in any video.
    texts = {label_names()[label] for label in expected.column(LABEL)[expected.column(POSTER), 0].tolist()}
    hits = [_has_same_hit(cpu, device, text) for text in texts]
    return [
        Check("key-frames", "share with the same time and shot", float(same_frames), 1),
        Check("pixels", f"share of the thumbnails within {_LEVELS} levels", _mean(alike), 1),
        Check("embeddings", "mean cosine with the CPU's", _mean_cosine(expected, found), 0.92),
        Check("labels", f"share with the CPU's best among their {embedding.LABELS_KEPT}", _mean(labelled), 0.7),
        Check("texts", f"share whose best hit is among the CPU's {_BEST_HITS}", _mean(hits), 0.7),
    ]


def exactness(exact: Library, gpu: Library) -> list[Check]:
    """Only the rounding to 16 bits sets a faultless GPU apart."""
    expected, found = _snapshot(exact), _snapshot(gpu)
    rows, others = _embedded_by_both(expected, found)
    differing = np.unpackbits(expected.take(ZONE_BITS, rows) ^ found.take(ZONE_BITS, others)).astype(int)
    return [
        Check("precision", "mean cosine with the exact model's embeddings", _mean_cosine(expected, found), 0.998),
        Check("zones", "mean cosine with the bits of its zones", _mean(1 - 2 * differing), 0.5),
    ]


def finiteness(library: Library) -> Check:
    """16 bits may overflow on a rare picture, so this is for a long video."""
    snapshot = _snapshot(library)
    scales = np.column_stack([snapshot.column(EMBEDDING_SCALE), snapshot.column(ZONE_SCALE)])
    is_sound = (np.isfinite(scales) & (scales > 0)).all(axis=1)
    return Check("numbers", "share of all embeddings that are finite", _mean(is_sound), 1)


def _snapshot(library: Library) -> Snapshot:
    with closing(Catalogue.for_reading(library.folder)) as catalogue:
        return Snapshot(catalogue)


def _are_alike(one: bytes, other: bytes) -> bool:
    """Compares the means of blocks, since a slight difference may change the quality of the JPEG."""
    first, second = (np.asarray(Image.fromarray(thumbnail.decode(jpeg)).reduce(8), int) for jpeg in (one, other))
    return bool(np.abs(first - second).mean() <= _LEVELS)


def _same_frames(expected: Snapshot, found: Snapshot) -> tuple[Rows, Rows]:
    _, rows, others = np.intersect1d(expected.column(TIME), found.column(TIME), return_indices=True)
    return rows, others


def _embedded_by_both(expected: Snapshot, found: Snapshot) -> tuple[Rows, Rows]:
    """On a CPU, most key-frames share the embedding of another."""
    rows, others = _same_frames(expected, found)
    both = expected.take(OWN_EMBEDDING, rows) & found.take(OWN_EMBEDDING, others)
    return rows[both], others[both]


def _mean_cosine(expected: Snapshot, found: Snapshot) -> float:
    first, second = (
        embedding.decode(*(snapshot.take(column, rows) for column in EMBEDDING))
        for snapshot, rows in zip((expected, found), _embedded_by_both(expected, found), strict=True)
    )
    return _mean((first * second).sum(axis=1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1))


def _has_same_hit(cpu: Library, device: Library, text: str) -> bool:
    """If the CPU finds nothing, neither may the device."""
    expected, found = cpu.search(text, _BEST_HITS), device.search(text, 1)
    return any(hit.start <= found[0].time <= hit.end for hit in expected) if found else not expected


def _mean(values: Sequence[bool] | NDArray[Any]) -> float:
    """0 if there is none, or one is not a number."""
    return float(np.nan_to_num(np.mean(values))) if len(values) else 0.0
