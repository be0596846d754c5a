import numpy as np
import pytest
from rich.text import Text

from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.inline import printed
from tests.films import photo


@pytest.mark.parametrize(("truecolor", "codes"), [(True, "38;2;0;0;250;48;2;250;0;0"), (False, "38;5;21;48;5;196")])
def test_a_cell_is_two_pixels_at_either_depth(truecolor, codes):
    picture = np.array([[(250, 0, 0)], [(0, 0, 250)]], np.uint8).repeat(8, axis=0).repeat(8, axis=1)
    assert printed(picture, 1, 1, Terminal(truecolor=truecolor)) == f"\x1b[{codes}m▄\x1b[0m"


@pytest.mark.parametrize("graphics", ["quadrants", "sextants"])
def test_a_picture_keeps_its_aspect_and_ends_without_a_newline(graphics):
    lines = printed(photo("coffee", (320, 160)), 48, 20, Terminal(graphics)).split("\n")
    assert [Text.from_ansi(line).cell_len for line in lines] == [48] * 12
