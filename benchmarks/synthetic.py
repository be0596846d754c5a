"""A large synthetic library, made by perturbing the descriptors of a real one.

Each synthetic video is a stretch of real key-frames, a second apart and with their cuts. Each run of up to a minute
gets one colour cast, one shift and one semantic offset, and each key-frame some noise of its own. Rows share the real
thumbnails, and the files are offline.
"""

import hashlib
import math
from pathlib import Path

import numpy as np

from shotfind.engine.descriptors import embedding
from shotfind.engine.descriptors.signature import RADIUS, A, B, L, X, Y
from shotfind.engine.indexing.analyses.descriptors import EDGES, HSV, SIFT, SIGNATURE
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING, EMBEDDING_SCALE
from shotfind.engine.indexing.analysis import Run
from shotfind.engine.indexing.loop import ANALYSES, Loop
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.store import files, results
from shotfind.engine.store import videos as video_table
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import CUT, MOTION, SHOT, THUMBNAIL, THUMBNAIL_BYTES, TIME
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.store.writer import writing

# Lengths of the noise added to a unit embedding: a copy has a cosine of about 0.88 with its source.
VIDEO_NOISE, FRAME_NOISE = 0.5, 0.2
LXTUBE_COLUMNS = (HSV, SIFT, MOTION)
ROWS_AT_ONCE = 32_768
RUN = 64  # rows that share a perturbation, at most


def build(source_library, folder, key_frames, videos, lxtube=True):
    """Without `lxtube`, its three columns (1.8 KB a row) are left as zeros, which take no room."""
    source, first_rows = _opened(source_library), _first_rows(key_frames, videos)
    cuts, shots = _shots(source, first_rows)
    random = np.random.default_rng(2)
    pieces = zip(_pieces(source, first_rows), exact_vectors(source_library, key_frames, videos), strict=True)
    with writing(Path(folder).resolve()) as writer:
        run = Run(writer, None, None, Recipe.from_json(source.recipe))
        Loop(run, [analysis for analysis in ANALYSES if not analysis.option])
        left_out = {
            THUMBNAIL_BYTES.name,
            *(column.name for column in (*EMBEDDING, *(() if lxtube else LXTUBE_COLUMNS))),
        }
        copied = [file.column for file in writer.files if file.column.name not in left_out]
        shared = source.column(THUMBNAIL_BYTES).tobytes()  # stored once, as the first row's thumbnail
        for (origins, positions, runs), vectors in pieces:
            arrays = _perturbed({column: source.take(column, origins) for column in copied}, runs, random)
            arrays |= dict(zip(EMBEDDING, embedding.encode(vectors), strict=True))
            rows = slice(writer.rows, writer.rows + len(origins))
            arrays |= {TIME: positions.astype(np.float64), CUT: cuts[rows], SHOT: shots[rows]}
            thumbnails = [b"" if writer.rows else shared, *[b""] * (len(origins) - 1)]
            writer.append({column.name: values for column, values in arrays.items()}, thumbnails)
            writer.overwrite(np.arange(rows.start, rows.stop), {THUMBNAIL.name: arrays[THUMBNAIL]})
        for number, (first, count) in enumerate(zip(first_rows.tolist(), np.diff(first_rows).tolist(), strict=False)):
            _add_video(run, f"/synthetic/{number // 1000:03}/{number:06}.mp4", first, count)


def _add_video(run, path, first_row, key_frames):
    catalogue, file = run.writer.catalogue, (path, 0, 0, 0)
    video = video_table.add(catalogue, hashlib.sha256(path.encode()).digest())
    catalogue.change(
        "UPDATE videos SET first_row = ?1, key_frames = ?2, duration = ?2 WHERE id = ?3", first_row, key_frames, video
    )
    files.add(catalogue, [file])
    files.set_content(catalogue, file, video, b"", 0)
    for analysis in run.analyses.values():
        results.advance(catalogue, analysis, video, math.inf)


def exact_vectors(source_library, key_frames, videos):
    """The library's embeddings before they are quantised, some rows at a time."""
    source, random = _opened(source_library), np.random.default_rng(1)
    for origins, _, runs in _pieces(source, _first_rows(key_frames, videos)):
        vectors = embedding.decode(*(source.take(column, origins) for column in EMBEDDING))
        vectors += _noise(random, runs, vectors.shape[1:], VIDEO_NOISE, FRAME_NOISE) / vectors.shape[1] ** 0.5
        yield vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _opened(library):
    return Snapshot(Catalogue.for_reading(Path(library).resolve()))


def _first_rows(key_frames, videos):
    return np.linspace(0, key_frames, videos + 1).astype(np.int64)


def _pieces(source, first_rows):
    """For some rows at a time: the real row behind each, its place in its video, and its run."""
    real = np.flatnonzero(source.filled(EMBEDDING_SCALE))
    starts = np.random.default_rng(0).integers(len(real), size=len(first_rows))
    for first in range(0, first_rows[-1], ROWS_AT_ONCE):
        rows = np.arange(first, min(first + ROWS_AT_ONCE, first_rows[-1]))
        videos = np.searchsorted(first_rows, rows, side="right") - 1
        positions = rows - first_rows[videos]
        yield real[(starts[videos] + positions) % len(real)], positions, np.cumsum(positions % RUN == 0)


def _shots(source, first_rows):
    """For every row: whether a shot starts there, as one does with each run, and when its shot starts and ends."""
    origins, positions, _ = map(np.concatenate, zip(*_pieces(source, first_rows), strict=True))
    cuts = np.isin(origins, source.scene_starts) | (positions % RUN == 0)
    firsts = np.flatnonzero(cuts)
    lengths = np.diff(firsts, append=len(cuts))
    times = np.column_stack([positions[firsts], positions[firsts] + lengths])
    return cuts, np.repeat(times.astype(np.float64), lengths, axis=0)


def _noise(random, runs, shape, shared, own):
    offsets = random.standard_normal((runs[-1] + 1, *shape), np.float32)[runs]
    return shared * offsets + own * random.standard_normal((len(runs), *shape), np.float32)


def _perturbed(arrays, runs, random):
    signatures, fields = arrays[SIGNATURE], [X, Y, L, A, B]
    moved = signatures[..., fields] + _noise(random, runs, (1, 5), np.float32([16, 16, 14, 5, 5]), 2)
    signatures[..., fields] = np.where(signatures[..., [RADIUS]] > 0, moved.clip(0, 255), 0)
    for column in (EDGES, *LXTUBE_COLUMNS):
        if column in arrays:
            gains = random.integers(205, 307, (runs[-1] + 1, *column.shape), np.uint32)[runs]
            arrays[column] = np.minimum(arrays[column] * gains >> 8, 255).astype(np.uint8)
    return arrays
