import numpy as np

from shotfind.engine.descriptors import hsv
from tests.films import photo


def test_bins_hold_the_roots_of_their_shares():
    picture = np.zeros((8, 8, 3), np.uint8)
    picture[:2] = 0, 0, 255
    blue = 10 * 16 + 3 * 4 + 3  # a hue of 240°, at full saturation and value
    histogram = hsv.describe(picture)
    assert histogram.shape == hsv.SHAPE
    assert {int(bin_): histogram[bin_] for bin_ in np.flatnonzero(histogram)} == {0: 221, blue: 128}


def test_position_does_not_matter():
    picture = photo("coffee")
    assert np.array_equal(hsv.describe(picture), hsv.describe(picture[::-1, ::-1].copy()))
