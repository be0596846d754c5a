import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from shotfind.tui.terminal import tmux
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import sixel
from tests.films import photo
from tests.terminals import read_sixel


@given(st.integers(1, 20), st.integers(1, 12), st.integers(1, 120), st.sampled_from([1, 2, 256]), st.integers(0, 99))
def test_decodes_to_the_same_pixels(height, width, stretch, colors, seed):
    random = np.random.default_rng(seed)
    indices = random.integers(0, colors, (height, width), np.uint8).repeat(stretch, axis=1)
    palette = random.integers(0, 256, (256, 3), np.uint8)
    image = Image.fromarray(indices)
    image.putpalette(palette.tobytes())
    decoded = read_sixel(sixel.encode(image))
    assert decoded.min() >= 0
    assert np.abs(decoded - palette[indices]).max() <= 2  # sixel's levels are per cent


def test_a_photo_fills_its_cells_within_the_terminals_colours():
    picture = photo("coffee", (160, 96))
    decoded = read_sixel(sixel.draw(picture, 20, 6, Terminal("sixel", sixel_colors=16)))
    assert len(np.unique(decoded.reshape(-1, 3), axis=0)) <= 16
    assert np.abs(decoded - picture).mean() < 10


def test_konsole_gets_whole_bands_and_no_return_after_the_last_colour():
    sequence = sixel.draw(photo("coffee", (160, 96)), 20, 5, Terminal("sixel", cell_size=(8, 17)))
    assert read_sixel(sequence).shape == (84, 160, 3)
    assert not re.search(r";\d+\$", sequence)


def test_passthrough_counts_from_the_corner_of_the_pane(monkeypatch):
    monkeypatch.setattr(tmux, "pane", lambda: tmux.Pane("", frozenset(), True, True, True, (40, 1), ""))
    assert sixel.placed("S", 2, 3, Terminal(tmux=True)) == "\x1bPtmux;\x1b\x1b7\x1b\x1b[5;43HS\x1b\x1b8\x1b\\"
    assert sixel.placed("S", 2, 3, Terminal(tmux=True, tmux_sixel=True)) == "\x1b7\x1b[4;3HS\x1b8"
