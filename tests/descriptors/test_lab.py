import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from skimage.color import rgb2lab

from shotfind.engine.descriptors import lab

colors = st.tuples(*[st.integers(0, 255)] * 3)


@given(colors)
def test_lab_agrees_with_scikit_image(color):
    np.testing.assert_allclose(lab.from_rgb(color), rgb2lab(np.array(color, np.uint8)), atol=0.02)


@given(colors)
def test_a_color_survives_the_round_trip(color):
    assert tuple(lab.to_rgb(lab.from_rgb(color))) == color


def test_impossible_colors_are_clipped():
    assert lab.to_rgb([[120, 0, 0], [-5, 0, 0]]).tolist() == [[255, 255, 255], [0, 0, 0]]
