"""The query, rebuilt from the library's best pieces (LxTube §IV.A, fig. 9)."""

from __future__ import annotations

import numpy as np

from shotfind.engine.similar.alignment import Alignment, Stretch
from shotfind.engine.similar.neighbours import Pairs, weighted
from shotfind.engine.similar.options import Weights
from shotfind.engine.similar.space import Floats
from shotfind.engine.store.snapshot import Rows

CUT_COST = 0.15  # the similarity that a jump to other footage must gain


def compile_pieces(alignment: Alignment, pairs: Pairs, weights: Weights) -> list[Stretch]:
    """In the query's order. A piece's score is its mean similarity."""
    scores, diagonals = weighted(pairs.cosines, weights), alignment.diagonals(pairs)
    path = best_path(pairs.frames, diagonals, scores)
    pieces = np.split(path, np.flatnonzero(np.diff(diagonals[path])) + 1)
    return [alignment.at_one_offset(pairs[piece], float(scores[piece].mean())) for piece in pieces]


def best_path(frames: Rows, diagonals: Rows, scores: Floats) -> Rows:
    """The longest path with one pair for each key-frame, when leaving a diagonal costs `CUT_COST`.

    This is the paper's graph with the videos' nodes mixed. The pairs come in order of key-frame.
    """
    totals = scores.astype(np.float64)  # of the best path to each pair
    sources = np.full(len(scores), -1)
    layers = np.split(np.arange(len(frames)), np.flatnonzero(np.diff(frames)) + 1)
    last = layers[0]
    for layer in layers[1:]:
        arriving = totals[last] - CUT_COST * (diagonals[layer, None] != diagonals[last])
        sources[layer] = last[arriving.argmax(axis=1)]
        totals[layer] += arriving.max(axis=1)
        last = layer
    path = [last[totals[last].argmax()]]
    while sources[path[-1]] >= 0:
        path.append(sources[path[-1]])
    return np.array(path[::-1])
