"""A large synthetic library, made by perturbing the descriptors of a real one.

Each synthetic video is a run of real key-frames. The run gets one colour cast, one shift and one semantic
offset, and each key-frame some noise of its own. Rows share the real thumbnails, and the files are offline.
"""

import hashlib
from contextlib import closing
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


def build(source_library, folder, key_frames, videos, lxtube=True, seed=0):
    """Without `lxtube`, its three columns (3.3 KB a row) are left out, to spare the disk."""
    random = np.random.default_rng(seed)
    first_rows = np.linspace(0, key_frames, videos + 1).astype(np.int64)
    with closing(Catalogue(Path(source_library).resolve())) as catalogue, writing(Path(folder).resolve()) as writer:
        source = Snapshot(catalogue)
        names = {name for (name,) in catalogue.query("SELECT name FROM columns")} - {THUMBNAIL_BYTES}
        names -= set() if lxtube else set(LXTUBE_COLUMNS)
        real = np.flatnonzero(source.embedded)
        starts = random.integers(len(real), size=videos)
        fresh_cut = np.zeros(source.rows, bool)
        fresh_cut[source.scene_starts[:-1]] = True
        writer.append({THUMBNAIL_BYTES: source.column(THUMBNAIL_BYTES)})
        for first in range(0, key_frames, ROWS_AT_ONCE):
            rows = np.arange(first, min(first + ROWS_AT_ONCE, key_frames))
            video = np.searchsorted(first_rows, rows, side="right") - 1
            position = rows - first_rows[video]
            origins = real[(starts[video] + position) % len(real)]
            arrays = {name: source.take(name, origins) for name in names}
            arrays |= {"time": position.astype(np.float64), "cut": fresh_cut[origins]}
            writer.append(_perturbed(arrays, np.cumsum(position % RUN == 0), random))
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


def _perturbed(arrays, runs, random):
    def noise(shape, shared, own):
        offsets = random.standard_normal((runs[-1] + 1, *shape), np.float32)[runs]
        return shared * offsets + own * random.standard_normal((len(runs), *shape), np.float32)

    vectors = embedding.decode(*(arrays[name] for name in embedding.COLUMNS))
    vectors += noise(vectors.shape[1:], VIDEO_NOISE, FRAME_NOISE) / vectors.shape[1] ** 0.5
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    arrays |= dict(zip(embedding.COLUMNS, embedding.encode(vectors), strict=True))

    signatures, fields = arrays["signature"], [X, Y, L, A, B]
    moved = signatures[..., fields] + noise((1, 5), np.float32([16, 16, 14, 5, 5]), 2)
    signatures[..., fields] = np.where(signatures[..., [RADIUS]] > 0, moved.clip(0, 255), 0)
    for name in ("edges", *LXTUBE_COLUMNS):
        if name in arrays:
            gains = random.integers(205, 307, (runs[-1] + 1, *arrays[name].shape[1:]), np.uint32)[runs]
            arrays[name] = np.minimum(arrays[name] * gains >> 8, 255).astype(np.uint8)
    return arrays
