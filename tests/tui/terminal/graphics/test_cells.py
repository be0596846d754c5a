import numpy as np
import pytest
from PIL import Image
from rich.style import Style

from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics.cells import block_lines, escaped
from tests.films import photo


def ansi(picture, columns, rows, terminal):
    image = Image.fromarray(picture)
    return escaped(block_lines(image, *terminal.fit(image.size, columns, rows), terminal))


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
    lines = block_lines(Image.fromarray(photo("coffee")), 20, 6, Terminal(truecolor=truecolor))
    for text, style, _ in (segment for line in lines for segment in line):
        codes = [*(style.color.get_ansi_codes() if style.color else ()), *style.bgcolor.get_ansi_codes(False)]
        assert style.render(text) == f"\x1b[{';'.join(codes)}m{text}\x1b[0m"
        assert (style + Style(bold=True)).render(text) == f"\x1b[1;{';'.join(codes)}m{text}\x1b[0m"
