"""Whole commands from a cold shell, other than a text search.

    python benchmarks/chores.py LIBRARY PICTURE

Also a rescan of 40,000 unchanged files. They are copies of one tiny film, which changes nothing for a rescan.
"""

import argparse
import json
import os
import statistics
import tempfile
from pathlib import Path

import av
import numpy as np
from peer import SHOTFIND, timed

from shotfind.engine import Library

FILES = 40_000
SKETCH = {"centroids": [{"x": 0.5, "y": 0.2, "color": "#70a8e0"}], "edges": [[[0, 0.5], [1, 0.5]]]}


def median_seconds(*arguments):
    return round(statistics.median(timed(*SHOTFIND, *arguments) for _ in range(5)), 2)


def many_files(folder):
    with av.open(folder / "first.mp4", "w") as film:
        stream = film.add_stream("libx264", rate=1, width=64, height=36)
        film.mux([*stream.encode(av.VideoFrame.from_ndarray(np.zeros((36, 64, 3), np.uint8))), *stream.encode()])
    for number in range(1, FILES):
        (folder / str(number // 100)).mkdir(exist_ok=True)
        os.link(folder / "first.mp4", folder / str(number // 100) / f"{number}.mp4")


def main(library, picture, work):
    (work / "sketch.json").write_text(json.dumps(SKETCH))
    video = next(file.video for file in Library(library).files() if file.key_frames >= 10)
    commands = {
        "labels": ["search", "--labels", "a dog"],
        "sketch": ["search", "--sketch", work / "sketch.json"],
        "image": ["search", "--image", picture],
        "sequence": ["search", "a man > a ball"],
        "similar": ["similar", video],
        "videos": ["videos"],
    }
    for name, arguments in commands.items():
        print(json.dumps({f"{name}_s": median_seconds(*arguments, "--library", library)}), flush=True)
    (work / "videos").mkdir()
    many_files(work / "videos")
    first = timed(*SHOTFIND, "index", work / "videos", "--model", "resnet18", "--library", work / "library")
    print(
        json.dumps(
            {"first_scan_s": round(first, 1), "rescan_s": median_seconds("index", "--library", work / "library")}
        )
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments.library, arguments.picture, Path(temporary))
