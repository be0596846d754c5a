import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.color import Color

from shotfind.tui.terminal.palette import COLORS, SPACE, nearest


def test_the_entries_are_xterms():
    assert [tuple(color) for color in COLORS[16:]] == [Color.from_ansi(n).get_truecolor() for n in range(16, 256)]


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_no_entry_is_nearer(color):
    distances = np.square((COLORS - color) @ SPACE).sum(axis=1)
    assert distances[nearest(np.array(color))] == pytest.approx(distances[16:].min(), abs=0.1)


def test_greys_stay_grey_and_a_lawn_stays_green():
    greys = np.arange(2, 254)[:, None] + np.array([2, 0, -2])
    assert not np.ptp(COLORS[nearest(greys)], axis=1).any()
    red, green, blue = COLORS[nearest(np.array([75, 100, 50]))]
    assert green > max(red, blue)
