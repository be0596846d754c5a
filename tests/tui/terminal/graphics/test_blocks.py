import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.tui.terminal.graphics.blocks import FLAT, QUADRANTS, SEXTANTS


def error(cell, pattern, ink=None, paper=None):
    inked = (pattern >> np.arange(len(cell)) & 1).astype(bool)
    parts = ((cell[inked], ink), (cell[~inked], paper))
    return sum(np.square(dots - (dots.mean(0) if color is None else color)).sum() for dots, color in parts if len(dots))


@pytest.mark.parametrize("blocks", [QUADRANTS, SEXTANTS])
@given(seed=st.integers(0, 1 << 30), contrast=st.sampled_from([1, 12, 256]))
def test_no_other_glyph_or_colours_fit_a_cell_better(blocks, seed, contrast):
    picture = np.random.default_rng(seed).integers(0, contrast, (2 * blocks.down, 4, 3), np.uint8)
    patterns, colors = blocks.fit(picture)
    for row, column in np.ndindex(2, 2):
        cell = picture[row * blocks.down :][: blocks.down, 2 * column :][:, :2].reshape(-1, 3).astype(float)
        best = min(error(cell, pattern) for pattern in range(1 << len(cell)))
        allowed = cell.size * (0.25 + FLAT**2 * (patterns[row, column] == 0))  # rounding, and flat cells
        assert error(cell, patterns[row, column], *colors[:, row, column]) <= best + allowed + 0.01


def test_sextants_are_those_that_unicode_names():
    for pattern, glyph in list(enumerate(SEXTANTS.glyphs))[1:]:
        dots = "".join(str(dot + 1) for dot in range(6) if pattern >> dot & 1)
        assert unicodedata.name(glyph) == ("LEFT HALF BLOCK" if dots == "135" else f"BLOCK SEXTANT-{dots}")
