import numpy as np
import pytest
import rich_pixels
from PIL import Image
from rich.console import Console
from rich.style import Style

from shotfind.tui.terminal.cells import BlockRenderer, ansi
from shotfind.tui.terminal.detection import Terminal
from tests.films import photo


def test_a_diagonal_is_one_glyph_in_its_two_colours():
    red, blue = (255, 0, 0), (0, 0, 255)
    picture = np.array([[blue, red], [red, blue]], np.uint8).repeat(2, axis=0)
    assert ansi(picture, 1, 1, Terminal()) == "\x1b[38;2;255;0;0;48;2;0;0;255m▞\x1b[0m"
    assert ansi(picture, 1, 1, Terminal(truecolor=False)) == "\x1b[38;5;196;48;5;21m▞\x1b[0m"


def test_fine_detail_is_averaged_and_a_flat_line_is_one_run_of_spaces():
    checks = np.indices((32, 80, 3))[:2].sum(axis=0) % 2 * 240
    assert (
        ansi(checks.astype(np.uint8), 10, 9, Terminal()).split("\n") == [f"\x1b[48;2;120;120;120m{' ' * 10}\x1b[0m"] * 2
    )


@pytest.mark.parametrize("truecolor", [True, False])
def test_styles_behave_as_richs_own(truecolor):
    lines = BlockRenderer(Terminal(truecolor=truecolor)).lines(Image.fromarray(photo("coffee")), 20, 6)
    for text, style, _ in (segment for line in lines for segment in line):
        codes = [*(style.color.get_ansi_codes() if style.color else ()), *style.bgcolor.get_ansi_codes(False)]
        assert style.render(text) == f"\x1b[{';'.join(codes)}m{text}\x1b[0m"
        assert (style + Style(bold=True)).render(text) == f"\x1b[1;{';'.join(codes)}m{text}\x1b[0m"


def test_it_is_a_rich_pixels_renderer():
    image, renderer = Image.fromarray(photo("chelsea")), BlockRenderer(Terminal())
    console = Console(width=40)
    with console.capture() as capture:
        console.print(rich_pixels.Pixels.from_image(image, (30, 16), renderer))
    assert [len(line) for line in capture.get().splitlines()] == [30] * 8
