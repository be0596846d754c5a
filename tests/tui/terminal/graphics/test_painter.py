import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console
from rich.terminal_theme import MONOKAI
from textual.color import Color
from textual.filter import ANSIToTruecolor
from textual.strip import Strip

from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import kitty, painter
from shotfind.tui.terminal.graphics.painter import Painter
from tests.films import photo
from tests.terminals import Kitty


def shown_id(strip):
    """Reads the id as kitty would, after Textual has had its way in 256 colours."""
    sent = strip.apply_filter(ANSIToTruecolor(MONOKAI), Color(0, 0, 0)).render(Console(color_system="256"))
    low = int(sent.partition("38;5;")[2].partition(";")[0])
    return kitty.MARKS.index(sent[sent.index(kitty.PLACEHOLDER) + 3]) << 24 | low


@pytest.mark.parametrize("graphics", ["quadrants", "sextants", "kitty"])
@given(st.integers(1, 90), st.integers(1, 90), st.integers(1, 160), st.integers(1, 9))
def test_fills_exactly_the_cells_asked_for(graphics, width, height, columns, rows):
    picture = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    strips = Painter(Terminal(graphics), Kitty().write).strips("key", picture, columns, rows)
    assert [sum(segment.cell_length for segment in strip) for strip in strips] == [columns] * rows


def test_an_upright_picture_stands_between_bars():
    strips = Painter(Terminal(), print).strips("key", np.full((160, 80, 3), 255, np.uint8), 20, 4)
    assert [(len(text), style.bgcolor.triplet.red) for text, style, _ in strips[0]] == [(8, 0), (4, 255), (8, 0)]


def test_the_cache_keeps_the_most_recently_used(monkeypatch):
    monkeypatch.setattr(painter, "CACHED_PICTURES", 3)
    draw, picture = Painter(Terminal(), print).strips, photo("rocket")
    kept, dropped = draw("kept", picture, 8, 2), draw("dropped", picture, 8, 2)
    for key in range(5):
        assert draw("kept", picture, 8, 2) is kept
        draw(key, picture, 8, 2)
    assert draw("dropped", picture, 8, 2) is not dropped


def test_kitty_gets_a_picture_once_under_the_id_that_its_cells_name():
    terminal, picture = Kitty(), photo("coffee", (160, 96))
    draw = Painter(Terminal("kitty"), terminal.write).strips
    strips = draw("key", picture, 20, 6)
    draw("key", picture, 20, 6)
    assert terminal.uploads == 1
    assert np.array_equal(terminal.pictures[shown_id(strips[0])], picture)
    assert strips[2].text[4:7] == "\U0010eeee\u030e\u030d"  # row 2, column 1


def test_a_slow_link_gets_a_like_picture_in_under_half_the_bytes():
    fast, slow, picture = Kitty(), Kitty(), photo("coffee", (160, 96))
    Painter(Terminal("kitty"), fast.write).strips("key", picture, 20, 6)
    Painter(Terminal("kitty", slow_link=True), slow.write).strips("key", picture, 20, 6)
    assert len(slow.written) < len(fast.written) / 2
    assert np.abs(next(iter(slow.pictures.values())) - picture.astype(int)).mean() < 5


def test_kitty_frees_evicted_pictures_unless_on_show_and_all_at_the_end(monkeypatch):
    monkeypatch.setattr(painter, "CACHED_PICTURES", 3)
    terminal, picture = Kitty(), photo("rocket")
    renderer = Painter(Terminal("kitty"), terminal.write)
    on_show = Strip.join([Strip.blank(2), renderer.strips("on show", picture, 8, 2)[0]])
    for key in range(30):
        renderer.strips(key, picture, 8, 2)
    assert len(terminal.pictures) <= 6
    assert shown_id(on_show) in terminal.pictures
    renderer.close()
    assert not terminal.pictures
