import asyncio
import gc

import numpy as np
from textual.app import App
from textual.screen import ModalScreen

from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import kitty
from shotfind.tui.terminal.graphics.painter import Painter
from shotfind.tui.widgets.drawing.outlines import Outline
from shotfind.tui.widgets.large_picture import SIXEL_REST, LargePicture
from tests.terminals import Kitty, read_sixel

RED, GREEN, BLUE = (np.full((96, 160, 3), color, np.uint8) for color in np.eye(3) * 255)


class Viewer(App):
    def __init__(self, terminal):
        super().__init__()
        self.sent = []
        self.large = LargePicture(Painter(terminal, self.sent.append))
        self.large.styles.height = "100%"

    def compose(self):
        yield self.large

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():
                await asyncio.sleep(0.01)

    async def next_sixel(self):
        await self.until(lambda: self.sent and "\x1bP" in self.sent[-1])
        return read_sixel(self.sent.pop())


async def test_blocks_show_at_once_and_can_be_cleared():
    app = Viewer(Terminal())
    async with app.run_test(size=(20, 6)) as pilot:
        app.large.show("red", RED)
        await pilot.pause()
        assert app.screen.get_style_at(10, 3).bgcolor.triplet == (255, 0, 0)
        app.large.show(None, None)
        await pilot.pause()
        assert app.screen.get_style_at(10, 3).bgcolor.triplet != (255, 0, 0)
    assert app.sent == []


async def test_sixel_is_sent_for_the_last_picture_only_and_again_after_a_resize():
    app = Viewer(Terminal("sixel"))
    async with app.run_test(size=(20, 10)) as pilot:
        for key, picture in enumerate([RED, GREEN, BLUE]):
            app.large.show(key, picture)
        assert np.array_equal(await app.next_sixel(), BLUE)
        assert app.sent == []
        await pilot.resize_terminal(40, 4)
        assert (await app.next_sixel()).shape == (48, 80, 3)  # three rows: the last would scroll the screen


async def test_sixel_is_never_drawn_over_a_modal_and_returns_after_it():
    app = Viewer(Terminal("sixel", tmux=True, tmux_sixel=True))
    async with app.run_test(size=(20, 10)) as pilot:
        app.large.show("red", RED)
        await app.next_sixel()
        await app.push_screen(ModalScreen())
        app.large.show("green", GREEN)
        await pilot.pause(3 * SIXEL_REST)
        assert app.sent == ["\x1b7\x1b[3;1H\x1b[X\x1b8"]  # makes tmux let go of the red one
        await app.pop_screen()
        assert np.array_equal(await app.next_sixel(), GREEN)


async def test_kitty_holds_only_the_last_few_frames_of_a_film():
    app, terminal = Viewer(Terminal("kitty")), Kitty()
    async with app.run_test(size=(20, 6)):
        for frame in range(8):
            if frame == 7:
                gc.collect()  # Textual's strips cache themselves, so only the collector lets go of them
            app.large.show(frame, GREEN if frame % 2 else RED)
            await app.until(lambda: app.sent)
            terminal.write(app.sent.pop())
        await app.until(lambda: kitty.PLACEHOLDER in app.large.render_line(0).text)
    assert terminal.uploads == 8
    assert len(terminal.pictures) < 8
    assert np.array_equal([*terminal.pictures.values()][-1], GREEN)


async def test_a_sharp_picture_gets_its_outlines_in_pixels():
    app = Viewer(Terminal("sixel"))
    async with app.run_test(size=(20, 7)):
        app.large.show("red", RED)
        app.large.outline((Outline("region", (0, 0, 0.5, 1), (0, 0, 255)), Outline("miss", (1, 1, 1, 1), (0, 0, 0))))
        picture = await app.next_sixel()
        assert picture[48, [40, 120]].argmax(axis=1).tolist() == [2, 0]


async def test_sixel_hides_text_so_it_carries_its_words():
    app = Viewer(Terminal("sixel"))
    async with app.run_test(size=(20, 7)):
        app.large.show("red", RED)
        app.large.outline((Outline("miss", (0.5, 0.5, 0.5, 0.5), text="× café"),))
        row = (await app.next_sixel())[48:64, 56:104]
        assert (row.min(axis=2) > 200).mean() > 0.5  # the label
        assert (row.max(axis=2) < 100).any()  # its letters
