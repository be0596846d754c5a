import numpy as np
import pytest

from shotfind.engine.descriptors import sift
from tests.films import photo


def likeness(one, other):
    return sift.describe(one) / 255 @ sift.describe(other) / 255


def test_the_roots_of_the_shares_have_unit_length():
    assert likeness(photo("coffee"), photo("coffee")) == pytest.approx(1, abs=0.05)


def test_an_altered_copy_is_nearer_than_other_photos():
    altered = (photo("astronaut", (640, 360))[20:-20, 40:-30] * 0.7).astype(np.uint8)
    others = [likeness(altered, photo(name)) for name in ("coffee", "chelsea", "rocket", "brick")]
    assert likeness(altered, photo("astronaut")) > max(others) + 0.1


def test_upright_stripes_have_only_sideways_gradients():
    stripes = np.zeros((120, 160, 3), np.uint8)
    stripes[:, np.arange(160) % 8 < 4] = 200
    shares = (sift.dense_sift(stripes) ** 2).reshape(-1, 16, sift.ORIENTATIONS).sum(axis=1).mean(axis=0)
    assert shares == pytest.approx([0.5, 0, 0, 0, 0.5, 0, 0, 0], abs=0.02)


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (180, 320)])
def test_a_flat_picture_of_any_size_has_no_words(size):
    assert np.array_equal(sift.describe(np.full((*size, 3), 90, np.uint8)), np.zeros(sift.SHAPE))
