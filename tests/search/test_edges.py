import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.descriptors import edges as descriptor
from shotfind.engine.descriptors.edges import HISTOGRAM, HISTOGRAM_BINS, LINES, STEPS_PER_NAT, STRAY
from shotfind.engine.search.scans import edges
from tests.films import photo
from tests.paintings import SKY, bands, divided

STRAIGHT = [
    ((0, 0.3), (1, 0.3)),
    ((0, 0.7), (1, 0.7)),
    ((0.3, 0), (0.3, 1)),
    ((0, 0), (1, 1)),
    ((0, 1), (1, 0)),
    ((0, 0.7), (1, 0.3)),
]
PICTURES = [*(divided(*line) for line in STRAIGHT), photo("coffee"), photo("gravel"), bands(SKY)]
COLUMN = np.array([descriptor.describe(picture) for picture in PICTURES])
points = st.tuples(st.floats(0, 1), st.floats(0, 1))
sketches = st.lists(st.lists(points, min_size=2, max_size=6), min_size=1, max_size=4)


def scores(sketch, ranker=edges.edge_scores):
    out = np.empty(len(COLUMN), np.float32)
    ranker(COLUMN, sketch, out)
    return out


@pytest.mark.parametrize("ranker", [edges.edge_scores, edges.l1_scores])
@pytest.mark.parametrize(("row", "line"), list(enumerate(STRAIGHT)))
def test_a_line_drawn_a_little_off_finds_its_picture(ranker, row, line):
    assert scores([np.clip(np.add(line, 0.04), 0, 1)], ranker).argmax() == row


def test_a_line_is_evidence_for_a_picture_that_has_it_and_against_one_without():
    found = scores(STRAIGHT[:1])
    assert found[0] > 2
    assert found[-1] < -2


def test_the_stairs_of_a_freehand_line_count_as_its_slope():
    stairs = [(step // 2 / 32, (step + 1) // 2 / 32) for step in range(65)]
    assert scores([stairs]).argmax() == STRAIGHT.index(((0, 0), (1, 1)))


def test_a_dot_says_nothing():
    assert not scores([[(0.5, 0.5), (0.5, 0.5)]]).any()


def test_thousands_of_edges_do_not_overflow():
    np.testing.assert_allclose(scores(STRAIGHT * 340), 340 * scores(STRAIGHT), rtol=0.01, atol=1)


@given(st.tuples(points, points))
def test_a_line_may_be_drawn_from_either_end(line):
    np.testing.assert_allclose(scores([line]), scores([line[::-1]]), atol=0.01)


@given(sketches)
def test_the_likelihood_kernel_follows_its_formula(sketch):
    log_ratios = COLUMN[:, LINES] / STEPS_PER_NAT + math.log(STRAY)
    expected = log_ratios @ descriptor.line_map(edges.pieces(sketch)) * edges.TRUST
    np.testing.assert_allclose(scores(sketch), expected, atol=0.01)


@given(sketches)
def test_the_l1_kernel_follows_its_formula(sketch):
    differences = COLUMN[:, HISTOGRAM, :HISTOGRAM_BINS].astype(int) - descriptor.histogram(edges.pieces(sketch))
    np.testing.assert_array_equal(scores(sketch, edges.l1_scores), -np.abs(differences).sum(axis=1))
