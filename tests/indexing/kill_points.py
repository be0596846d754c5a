"""python -m tests.indexing.kill_points VIDEOS WORK COUNT

Indexes, changes, and prunes a library, with a kill -9 at a seeded line of the indexer each time, and prints
for each kill whether the library opened and whether the next run came to the same result as an unbroken one.
Each run is a fork of this process, and the model is a stand-in, so that a run takes a fraction of a second.
"""

import json
import os
import random
import signal
import sys
import traceback
from pathlib import Path

import numpy as np

from shotfind.engine import IndexOptions, Library
from shotfind.engine.indexing import run
from shotfind.engine.indexing.analyses import key_frames
from shotfind.engine.indexing.analyses.descriptors import Descriptors, Signatures
from shotfind.engine.indexing.decoding import chunks, spans
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.media import subtitles  # noqa: F401 (loaded once, before the forks)
from shotfind.engine.media.video.key_frames import KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.models import image_encoder
from shotfind.engine.models.model import Model
from shotfind.engine.zones import ZONES
from tests.contents import contents
from tests.indexing.pools import ThreadPool

WATCHED = tuple(
    f"/{name}.py"
    for name in (
        "writer",
        "columns",
        "results",
        "compaction",
        "run",
        "loop",
        "analyses/key_frames",
        "embeddings",
        "upkeep",
    )
)


def stand_in(pictures, quick):
    vectors = pictures[:, ::14, ::14].reshape(len(pictures), -1)[:, :512].astype(np.float32) - 100
    embeddings = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    zones = np.stack([np.roll(embeddings, zone, axis=1) for zone in range(len(ZONES))], axis=1)
    return image_encoder.Encoded(embeddings, np.tile(vectors, 2)[:, :1000] / 1e5, zones)


def work(videos, folder):
    library = Library(folder)
    library.index(videos, IndexOptions(model="resnet18"))
    if library.knows(videos / "a.mp4"):
        library.prune(videos / "a.mp4")
    library.prune()


def forked(videos, folder, kill_at=-1):
    """The lines that the run executed, or None if it was killed."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        lines = 0

        def trace(frame, event, _):
            nonlocal lines
            lines += event == "line"
            if lines == kill_at:
                os.kill(os.getpid(), signal.SIGKILL)
            return trace if frame.f_code.co_filename.endswith(WATCHED) else None

        try:
            sys.settrace(trace)
            work(videos, folder)
            os.write(writing, str(lines).encode())
        except BaseException:
            traceback.print_exc()
        os._exit(0)
    os.close(writing)
    os.waitpid(child, 0)
    with open(reading) as pipe:
        return int(pipe.read() or 0) or None


def main(videos, work_folder, count):
    run.LocalPool, image_encoder.image_encoder = ThreadPool, lambda *_: stand_in
    Model.pinned = Model.graphs = lambda network, *_: network
    Model.graph_folder = Path()
    key_frames.SPAN_SECONDS, chunks.CHUNK_ROWS = 4, 2
    list(
        spans.describe(
            KeyFrames(probe(videos / "a.mp4"), Recipe().sampling), Recipe(), [Signatures(), Descriptors()], True, {}
        )
    )
    lines = forked(videos, work_folder / "unbroken")
    expected = contents(work_folder / "unbroken")
    for number, line in enumerate(random.Random(1).sample(range(1, lines * 9 // 10), count)):
        folder = work_folder / str(number)
        killed = forked(videos, folder, line) is None
        listed = len(Library(folder).search("", 100))
        finished = forked(videos, folder) is not None
        litter = len(list((folder / "spool").iterdir()))
        same = bool(expected) and contents(folder) == expected
        print(json.dumps({"line": line, "listed": listed, "checks": [killed, finished, same, not litter]}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
