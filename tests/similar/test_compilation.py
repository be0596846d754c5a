from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import SimilarOptions
from shotfind.engine.similar.compilation import CUT_COST, best_path
from tests.similar.reels import reel, wander

LAYER = st.lists(st.tuples(st.integers(0, 2), st.floats(0, 1, width=32)), min_size=1, max_size=3)


def worth(path):
    cuts = sum(one[0] != other[0] for one, other in pairwise(path))
    return sum(score for _, score in path) - CUT_COST * cuts


@given(st.lists(LAYER, min_size=1, max_size=5))
def test_the_path_is_the_best_of_all(layers):
    pairs = [(frame, *pair) for frame, layer in enumerate(layers) for pair in layer]
    path = best_path(*map(np.array, zip(*pairs, strict=True)))
    assert [pairs[index][0] for index in path] == list(range(len(layers)))
    assert worth([pairs[index][1:] for index in path]) == pytest.approx(max(map(worth, product(*layers))))


def test_a_long_run_beats_a_slightly_better_key_frame():
    path = best_path(np.array([0, 1, 1, 2]), np.array([5, 5, 9, 5]), np.float32([0.8, 0.7, 0.8, 0.8]))
    assert path.tolist() == [0, 1, 3]


@pytest.mark.usefixtures("any_size")
def test_a_montage_is_rebuilt_in_order_and_in_full(takes, tmp_path):
    query = reel(tmp_path / "q.mp4", wander("chelsea", 5, 9), wander("astronaut", 8, 13), wander("chelsea", 0, 3))
    pieces = takes.similar(query, SimilarOptions(mode="compile", top=1))
    assert [(m.video.stem, m.query_start, m.query_end, m.start, m.end) for m in pieces] == [
        pytest.approx(piece, abs=0.01)
        for piece in [("cat", 0, 4, 5, 9), ("astronaut", 4, 9, 8, 13), ("cat", 9, 12, 0, 3)]
    ]
