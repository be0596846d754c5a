import pytest
from scipy.spatial.distance import cdist, pdist

from shotfind.engine.descriptors import lab
from shotfind.tui.state.query.palette import PALETTE, PICKER
from tests.films import photo

SWATCHES = lab.from_rgb([swatch.color for swatch in PALETTE])


def test_swatches_are_easy_to_tell_apart():
    assert len({swatch.name for swatch in PALETTE}) == len(PALETTE)
    assert pdist(SWATCHES).min() > 15


@pytest.mark.parametrize("name", ["astronaut", "coffee", "rocket", "chelsea"])
def test_the_palette_comes_near_a_photos_colors_and_the_picker_nearer(name):
    pixels = lab.from_rgb(photo(name, (32, 18))).reshape(-1, 3)
    fine = lab.from_rgb(PICKER).reshape(-1, 3)
    assert cdist(pixels, fine).min(axis=1).mean() < cdist(pixels, SWATCHES).min(axis=1).mean() < 20
