from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.similar.graph import base_paths, next_neighbour_paths, weighted_sum

KEY_FRAMES = 9
PAIRS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, KEY_FRAMES - 1), st.floats(0, 1)), min_size=1, max_size=25)


def paper_graph(pairs, only_next):
    """Figs. 4 and 5 for one video's (key-frame, similarity) pairs, as (tail, head, weight)."""
    edges = [("start", "video", 0.0)]
    for node, (_, similarity) in enumerate(pairs):
        edges += [("video", node, similarity), (node, "end", 0.0)]
    for (tail, (earlier, _)), (head, (later, similarity)) in product(enumerate(pairs), repeat=2):
        skips = any(earlier < frame < later for frame, _ in pairs)
        if earlier < later and not (only_next and skips):
            edges.append((tail, head, similarity * (KEY_FRAMES + 1 - (later - earlier)) / KEY_FRAMES))
    return edges


def bellman_ford(edges):
    """The longest path, as the shortest over negated weights."""
    distance = {node: np.inf for edge in edges for node in edge[:2]} | {"start": 0.0}
    for _ in distance:
        for tail, head, weight in reversed(edges):
            distance[head] = min(distance[head], distance[tail] - weight)
    return -distance["end"]


def scores(paths, pairs):
    videos, lengths = paths(*map(np.array, zip(*pairs, strict=True)), KEY_FRAMES)
    return dict(zip(videos.tolist(), lengths, strict=True))


@pytest.mark.parametrize(("paths", "only_next"), [(base_paths, False), (next_neighbour_paths, True)])
@given(pairs=PAIRS)
def test_one_pass_finds_the_path_of_bellman_ford(paths, only_next, pairs):
    expected = {
        video: bellman_ford(paper_graph([pair[1:] for pair in pairs if pair[0] == video], only_next))
        for video, _, _ in pairs
    }
    assert scores(paths, pairs) == pytest.approx(expected)


@given(PAIRS)
def test_both_constructions_agree(pairs):
    assert scores(base_paths, pairs) == pytest.approx(scores(next_neighbour_paths, pairs))


def test_consecutive_matches_beat_scattered_ones():
    found = scores(next_neighbour_paths, [(0, 3, 1.0), (0, 4, 1.0), (1, 0, 1.0), (1, 8, 1.0)])
    assert found == pytest.approx({0: 2, 1: 1 + 2 / 9})


def test_a_key_frame_counts_once_in_the_graph_and_every_time_in_the_sum():
    assert scores(next_neighbour_paths, [(7, 2, 0.5), (7, 2, 0.75)]) == {7: 0.75}
    videos, sums = weighted_sum(np.array([7, 7]), np.array([0.5, 0.75]))
    assert (videos.tolist(), sums.tolist()) == ([7], [1.25])
