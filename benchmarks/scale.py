"""The shipped code on a synthetic library of a million key-frames (see synthetic.py).

    python benchmarks/scale.py FOOTAGE --json [--key-frames N] [--video-length N] [--keep DIR] [--indexing VIDEOS]

FOOTAGE is a folder of videos, which is indexed first, or a SigLIP 2 library. The synthetic videos are an hour long;
`--video-length 23` gives about as many as LxTube's largest test had. For `--indexing`, see app_latency.py.
"""

import argparse
import json
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import synthetic

from shotfind.engine import Centroid, Detail, Filters, Library, Query, Step, Thing
from shotfind.engine.descriptors import embedding, lab, signature
from shotfind.engine.indexing.analyses.descriptors import SIGNATURE
from shotfind.engine.models.text_encoder import text_encoder
from shotfind.engine.search.fusion import best_rows, fuse
from shotfind.engine.search.scans import semantic

TOP = 100
TEXTS = [
    "burning candles",
    "a dog on a beach",
    "people bowling",
    "a cartoon rabbit",
    "a man speaking to the camera",
    "cars in a street",
    "a potter at a wheel",
    "a basketball game",
    "waves",
    "someone cooking",
]
BOX = 0.3, 0.3, 0.7, 0.7
BASELINE_ROWS = 1_000_000  # past this, the plain scans are timed on this many rows and scaled, to fit in memory


def milliseconds(function, inputs):
    """The median over inputs that all differ, so that no cache helps."""
    times = []
    for value in inputs:
        started = time.perf_counter()
        function(value)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def centroids(seed, count):
    random = np.random.default_rng(seed)
    return [Centroid(*random.random(2).tolist(), tuple(random.integers(40, 216, 3).tolist())) for _ in range(count)]


def shipped_times(folder):
    library = Library(folder)
    library.warm_up()

    def search(*steps, **options):
        return library.search(Query(steps, **options), TOP)

    def edit_among(count):
        kept = tuple(centroids(count, count - 1))
        return milliseconds(lambda moved: search(Step(centroids=(*kept, moved))), centroids(100 + count, 41))

    frames = [hit.frame for hit in search(Step(TEXTS[0]))[:10]]
    times = {
        "sketch_edit_ms": edit_among(3),
        "sketch_edit_1_centroid_ms": edit_among(1),
        "sketch_edit_10_centroids_ms": edit_among(10),
        "edge_edit_ms": milliseconds(lambda y: search(Step(edges=(((0, y), (1, 0.5)),))), np.linspace(0, 1, 11)),
        "text_query_ms": milliseconds(lambda text: search(Step(f"{text}.")), TEXTS),
        "placed_word_ms": milliseconds(lambda text: search(Step(things=(Thing(0.4, 0.4, f"{text}!"),))), TEXTS),
        "example_ms": milliseconds(lambda frame: search(Step(image=frame)), frames),
        "detail_ms": milliseconds(lambda frame: search(Step(image=Detail(frame.video, frame.time, BOX))), frames),
        "labels_ms": milliseconds(lambda text: search(Step(text), labels=True), TEXTS),
        "sequence_edit_ms": milliseconds(lambda one: search(Step(TEXTS[0]), Step(centroids=(one,))), centroids(7, 11)),
    }
    for name, filters in {
        "exclude_scene_ms": [Filters(excluded_scenes=(frame,)) for frame in frames],
        "name_filter_ms": [Filters(inside=(f"*{digit}.mp4",)) for digit in range(10)],
    }.items():
        times[name] = milliseconds(
            lambda one: library.search(replace(Query((Step(TEXTS[0]),)), filters=one), TOP), filters
        )
    memory = psutil.Process().memory_info()
    return times | {"private_memory_mb": (memory.rss - memory.shared) / 1e6}


def plain_sketch_ms(snapshot):
    """One centroid under the thesis's distance B, as numpy would have it, without merging hits."""
    rows = np.arange(min(snapshot.rows, BASELINE_ROWS))
    fields = (snapshot.take(SIGNATURE, rows)[..., :6] - signature.ZERO[:6]) / signature.SCALE[:6]
    places, colors, radii = (np.ascontiguousarray(part) for part in np.split(fields, [2, 5], axis=2))

    def scan(centroid):
        gaps = np.maximum(np.linalg.norm(places - np.float32([centroid.x, centroid.y]), axis=2) - radii[..., 0], 0)
        squares = ((colors - np.float32(lab.from_rgb(centroid.color))) ** 2).sum(axis=2)
        return np.sqrt(squares + (100 * gaps) ** 2).min(axis=1)

    return milliseconds(scan, centroids(0, 3)) * snapshot.rows / len(rows)


def text_scan(library, exact_vectors):
    """A scan with its shortlist rescored, against the float32 vectors that the library was quantised from."""
    view = library._view()
    snapshot, filter_scores = view.snapshot, np.zeros(view.snapshot.rows, np.float32)
    queries = [embedding.rotate(text_encoder(view.recipe.model)(text)) for text in TEXTS]

    def best(query):
        scores = fuse([(1, semantic.similarity(snapshot, query))], filter_scores, TOP)
        rows = best_rows(scores, TOP)
        return rows[np.argsort(-scores[rows])[:TOP]]

    found = [best(query) for query in queries]
    ours = milliseconds(best, queries * 3)
    scores, first_vectors = [], []
    for vectors in exact_vectors:
        scores.append(vectors @ np.array(queries).T)
        first_vectors += [vectors] * (len(first_vectors) * synthetic.ROWS_AT_ONCE < BASELINE_ROWS)
    matrix = np.concatenate(first_vectors)
    plain = milliseconds(lambda query: matrix @ query, queries) * snapshot.rows / len(matrix)
    truths = np.argpartition(-np.concatenate(scores), TOP, axis=0)[:TOP].T
    recall = np.mean([np.isin(truth, rows).mean() for truth, rows in zip(truths, found, strict=True)])
    return {"text_scan_ms": ours, "plain_text_scan_ms": plain, "text_speedup": plain / ours, "text_recall": recall}


def cold_search_s(folder):
    command = [sys.executable, "-m", "shotfind.tui", "search", "--library", folder]
    return milliseconds(lambda text: subprocess.run([*command, text], check=True, capture_output=True), TEXTS) / 1000


def alone(function, *arguments):
    """In a fresh process, whose memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main(footage, key_frames, video_length, work, indexing):
    import app_latency

    source = footage if (footage / "catalogue.sqlite").exists() else work / "source"
    folder = work / f"{key_frames}-by-{video_length}"
    if source != footage:
        Library(source).index(footage)
    shape = key_frames, max(round(key_frames / video_length), 1)
    if not folder.exists():
        synthetic.build(source, folder, *shape, lxtube=False)
    library = Library(folder)
    figures = {"key_frames": library.summary().key_frames, "synthetic": True} | alone(shipped_times, folder)
    figures["plain_sketch_ms"] = plain_sketch_ms(library._view().snapshot)
    figures["sketch_speedup"] = figures["plain_sketch_ms"] / figures["sketch_edit_ms"]
    figures |= text_scan(library, synthetic.exact_vectors(source, *shape))
    figures |= {"cold_search_s": cold_search_s(folder), "cold_search_small_s": cold_search_s(source)}
    figures |= app_latency.measure(folder, footage=indexing)
    return {name: round(float(value), 3) if isinstance(value, float) else value for name, value in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--key-frames", type=int, default=1_000_000)
    parser.add_argument("--video-length", type=int, default=3600, help="in key-frames")
    parser.add_argument("--indexing", type=Path, metavar="VIDEOS")
    parser.add_argument("--keep", type=Path, help="a folder for the libraries, to use again")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        shape, work = (arguments.key_frames, arguments.video_length), (arguments.keep or Path(temporary)).resolve()
        found = main(arguments.footage.resolve(), *shape, work, arguments.indexing)
    print(json.dumps(found) if arguments.json else "\n".join(f"{name:30}{value}" for name, value in found.items()))
