import numpy as np
import pytest

from shotfind.engine.descriptors import edges
from shotfind.engine.descriptors.edges import DIRECTIONS, HALVES, HISTOGRAM, HISTOGRAM_BINS, LINES, OFFSETS
from tests.films import photo
from tests.paintings import SKY, bands, divided


def histogram(picture):
    """(regions, directions)"""
    return edges.describe(picture)[HISTOGRAM, :HISTOGRAM_BINS].reshape(30, 4).astype(int)


@pytest.mark.parametrize(("direction", "end"), list(enumerate([(1, 0.5), (1, 1), (0.5, 1), (0, 1)])))
def test_an_edge_counts_in_its_own_direction(direction, end):
    assert histogram(divided((0.5, 0.5), end))[-1, direction] > 230


def test_an_edge_counts_in_the_cells_that_it_crosses():
    horizontal = histogram(divided((0, 0.125), (1, 0.125)))[:16, 0].reshape(4, 4)
    assert horizontal[0] == pytest.approx([63] * 4, abs=4)
    assert horizontal[1:].max() < 4


def test_wider_regions_are_sums_of_the_local_ones():
    bins = histogram(photo("rocket"))
    local = bins[:16].reshape(4, 4, 4)
    sums = [*local.sum(axis=0), *local.sum(axis=1), local[:2, :2].sum(axis=(0, 1))]
    np.testing.assert_allclose(bins[16:25], sums, atol=2)
    np.testing.assert_allclose(bins[-1], local.sum(axis=(0, 1)), atol=4)


def test_a_long_line_stands_out_from_texture():
    picture = photo("gravel")
    picture[:56] = 255
    lines = edges.describe(picture)[LINES].reshape(DIRECTIONS, OFFSETS, HALVES).sum(axis=2)
    assert np.unravel_index(lines.argmax(), lines.shape) == (0, 2)


@pytest.mark.parametrize("picture", [bands(SKY), np.zeros((1, 1, 3), np.uint8)])
def test_a_plain_picture_has_no_edges(picture):
    assert np.array_equal(edges.describe(picture), np.zeros(edges.SHAPE))
