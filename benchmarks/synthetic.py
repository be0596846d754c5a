"""A large synthetic library, made by perturbing the descriptors of a real one.

Each synthetic video is a run of real key-frames. The run gets one colour cast, one shift and one semantic
offset, and each key-frame some noise of its own. Rows share the real thumbnails, and the files are offline.
"""

import hashlib
from pathlib import Path

import numpy as np

from shotfind.engine.descriptors import embedding
from shotfind.engine.descriptors.signature import RADIUS, A, B, L, X, Y
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import THUMBNAIL_BYTES
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.store.writer import writing

# Lengths of the noise added to a unit embedding: a copy has a cosine of about 0.88 with its source.
VIDEO_NOISE, FRAME_NOISE = 0.5, 0.2
LXTUBE_COLUMNS = ("hsv", "sift", "motion")
ROWS_AT_ONCE = 32_768
RUN = 64  # rows that share a perturbation, at most


def build(source_library, folder, key_frames, videos, lxtube=True):
    """Without `lxtube`, its three columns (3.3 KB a row) are left out, to spare the disk."""
    source, first_rows = _opened(source_library), _first_rows(key_frames, videos)
    names = {name for (name,) in source.catalogue.query("SELECT name FROM columns")}
    names -= {THUMBNAIL_BYTES, *embedding.COLUMNS, *(() if lxtube else LXTUBE_COLUMNS)}
    cuts = np.isin(np.arange(source.rows), source.scene_starts)
    random = np.random.default_rng(2)
    pieces = zip(_pieces(source, first_rows), exact_vectors(source_library, key_frames, videos), strict=True)
    with writing(Path(folder).resolve()) as writer:
        writer.append({THUMBNAIL_BYTES: source.column(THUMBNAIL_BYTES)})
        for (origins, positions, runs), vectors in pieces:
            arrays = _perturbed({name: source.take(name, origins) for name in names}, runs, random)
            arrays |= dict(zip(embedding.COLUMNS, embedding.encode(vectors), strict=True))
            writer.append(arrays | {"time": positions.astype(np.float64), "cut": cuts[origins]})
        writer.catalogue.set("recipe", source.recipe)
        for number, (first, count) in enumerate(zip(first_rows.tolist(), np.diff(first_rows).tolist(), strict=False)):
            path = f"/synthetic/{number // 1000:03}/{number:06}.mp4".encode()
            writer.catalogue.change(
                "INSERT INTO videos (id, fingerprint, duration, first_row, key_frames, decoded)"
                " VALUES (?, ?, ?, ?, ?, 1)",
                *(number + 1, hashlib.sha256(path).digest(), count, first, count),
            )
            writer.catalogue.change(
                "INSERT INTO files (path, size, mtime_ns, ctime_ns, video) VALUES (?, 0, 0, 0, ?)", path, number + 1
            )


def exact_vectors(source_library, key_frames, videos):
    """The library's embeddings before they are quantised, some rows at a time."""
    source, random = _opened(source_library), np.random.default_rng(1)
    for origins, _, runs in _pieces(source, _first_rows(key_frames, videos)):
        vectors = embedding.decode(*(source.take(name, origins) for name in embedding.COLUMNS))
        vectors += _noise(random, runs, vectors.shape[1:], VIDEO_NOISE, FRAME_NOISE) / vectors.shape[1] ** 0.5
        yield vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _opened(library):
    return Snapshot(Catalogue(Path(library).resolve()))


def _first_rows(key_frames, videos):
    return np.linspace(0, key_frames, videos + 1).astype(np.int64)


def _pieces(source, first_rows):
    """For some rows at a time: the real row behind each, its place in its video, and its run."""
    real = np.flatnonzero(source.embedded)
    starts = np.random.default_rng(0).integers(len(real), size=len(first_rows))
    for first in range(0, first_rows[-1], ROWS_AT_ONCE):
        rows = np.arange(first, min(first + ROWS_AT_ONCE, first_rows[-1]))
        videos = np.searchsorted(first_rows, rows, side="right") - 1
        positions = rows - first_rows[videos]
        yield real[(starts[videos] + positions) % len(real)], positions, np.cumsum(positions % RUN == 0)


def _noise(random, runs, shape, shared, own):
    offsets = random.standard_normal((runs[-1] + 1, *shape), np.float32)[runs]
    return shared * offsets + own * random.standard_normal((len(runs), *shape), np.float32)


def _perturbed(arrays, runs, random):
    signatures, fields = arrays["signature"], [X, Y, L, A, B]
    moved = signatures[..., fields] + _noise(random, runs, (1, 5), np.float32([16, 16, 14, 5, 5]), 2)
    signatures[..., fields] = np.where(signatures[..., [RADIUS]] > 0, moved.clip(0, 255), 0)
    for name in ("edges", *LXTUBE_COLUMNS):
        if name in arrays:
            gains = random.integers(205, 307, (runs[-1] + 1, *arrays[name].shape[1:]), np.uint32)[runs]
            arrays[name] = np.minimum(arrays[name] * gains >> 8, 255).astype(np.uint8)
    return arrays
