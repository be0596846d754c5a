import asyncio

import numpy as np
from textual.geometry import Offset

from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import sixel
from shotfind.tui.terminal.graphics.sixel_writer import SixelWriter
from shotfind.tui.terminal.pacing import WINDOW, Pacer
from tests.films import photo
from tests.terminals import read_sixel

SLOW = Terminal("sixel", slow_link=True)


def test_slices_make_up_the_same_picture():
    picture = photo("coffee", (320, 192))
    slices = SixelWriter(SLOW, print, None).slices(picture, 40, 12)
    pixels = [read_sixel(sequence) for _, sequence in slices]
    assert len(slices) > 2
    assert np.array_equal(np.hstack(pixels), read_sixel(sixel.draw(picture, 40, 12, SLOW)))
    assert [8 * column for column, _ in slices[1:]] == np.cumsum([part.shape[1] for part in pixels[:-1]]).tolist()


async def test_a_large_picture_never_fills_the_link_and_stops_when_it_is_no_longer_wanted():
    pacer, sizes, sent = Pacer(lambda _: None, lambda: False, clock=lambda: 10), [], []
    writer = SixelWriter(SLOW, lambda codes: (sizes.append(len(codes)), pacer.count(len(codes))), pacer)
    slices, wanted = writer.slices(photo("coffee", (640, 384)), 80, 24), [True]
    sending = asyncio.create_task(writer.send(slices, Offset(5, 2), lambda: wanted[0], sent))
    while pacer.has_room(len(slices[len(sent)].sequence) + 20):
        await asyncio.sleep(0.01)
    assert WINDOW / 2 < sum(sizes) < WINDOW
    wanted[0] = False
    pacer.ask()
    pacer.answered()
    assert not await sending
    assert sent[0] == (5, 2)
    assert len(sent) < len(slices)
