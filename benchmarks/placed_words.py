"""How often two words in their places find their scene, beside the same words as plain text.

    python benchmarks/placed_words.py CORPUS LIBRARY [--tuning]

CORPUS holds the folders films/ and footage/, which LIBRARY has. The queries in placed_words.jsonl are model-labelled:
written from looking at frames that were drawn at random, before any was searched for. Those on odd lines were used
in tuning; the others are reported. The colours are those of a simulated palette sketch, five for each query.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import from_memory
import numpy as np
from text_recall import rank_of, recall

from shotfind.engine import Library, Query, Step, Thing

SKETCHES = 5


def steps(labelled, picture, random):
    """By the way of searching."""
    placed = Step(things=tuple(Thing(**thing) for thing in labelled["things"]))
    joined = Step(text=" and ".join(thing.text for thing in placed.things))
    sketches = [from_memory.palette_sketch(picture, random) for _ in range(SKETCHES)]
    return {
        "joined by and": [joined],
        "placed": [placed],
        "colours": [Step(centroids=sketch) for sketch in sketches],
        "joined, with colours": [replace(joined, centroids=sketch) for sketch in sketches],
        "placed, with colours": [replace(placed, centroids=sketch) for sketch in sketches],
    }


def ranks(library, path, labelled, random):
    """Only the scene of the frame's nearest key-frame counts, however like it others are."""
    video = library.video(path)
    scene = video.scene(video.index_at(labelled["time"]))

    def rank(step):
        return rank_of(library.search(Query((step,)), 10), lambda hit: (hit.video, hit.start) == (video.path, scene[0]))

    ways = steps(labelled, video.picture(labelled["time"], 640), random)
    return {way: list(map(rank, some)) for way, some in ways.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("library", type=Library)
    parser.add_argument("--tuning", action="store_true", help="use the other half of the queries")
    arguments, random = parser.parse_args(), np.random.default_rng(0)
    lines = Path(__file__).with_suffix(".jsonl").read_text().splitlines()[not arguments.tuning :: 2]
    found = [ranks(arguments.library, arguments.corpus / one["video"], one, random) for one in map(json.loads, lines)]
    for way in found[0]:
        print(json.dumps({way: recall([rank for one in found for rank in one[way]])}))
