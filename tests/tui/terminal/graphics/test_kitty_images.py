import re

import pytest

from shotfind.tui.terminal import tmux
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import kitty_images
from shotfind.tui.terminal.internals import PlaceholderStyle
from tests.tui.driving import using


@pytest.fixture
def sent():
    return []


@pytest.fixture
def pause(monkeypatch):
    """Lets the pause pass with tmux in a given state."""
    checks = []

    class HeldTimer(kitty_images.Timer):
        def start(self):
            checks[:] = [self.function]

    def pause(epoch, visible=True, client="first"):
        pane = tmux.Pane("", frozenset(), True, visible, True, (0, 0), epoch, client)
        monkeypatch.setattr(tmux, "pane", lambda: pane)
        if checks:
            checks.pop()()

    monkeypatch.setattr(kitty_images, "Timer", HeldTimer)
    return pause


@pytest.fixture
def settled(sent, pause):
    settled = kitty_images.Resender(sent.append)
    settled.sent(1, "first")
    pause("calm")
    pause("calm")
    assert sent.pop() == "first"
    return settled


def test_nothing_is_repeated_while_tmux_keeps_up(settled, sent, pause):
    settled.sent(2, "two")
    pause("calm")
    assert sent == []


def test_what_tmux_may_have_discarded_is_repeated_once_unless_freed(settled, sent, pause):
    settled.sent(2, "two")
    settled.sent(3, "three")
    settled.forget({2})
    for _ in range(3):
        pause("discarded")
    assert sent == ["three"]


def test_pictures_for_a_hidden_pane_are_repeated_when_it_returns(settled, sent, pause):
    settled.sent(2, "two")
    pause("calm", visible=False)
    assert sent == []
    pause("calm")
    assert sent == ["two"]


async def test_a_terminal_that_attaches_gets_each_picture_once_it_is_on_screen(library, sent, pause, monkeypatch):
    def on_screen():
        lines = user.app.screen._compositor.render_strips()
        return {part.style.image for line in lines for part in line if isinstance(part.style, PlaceholderStyle)}

    def uploaded():
        return sorted(map(int, re.findall(r"a=T,U=1,f=100,i=(\d+)", "".join(sent))))

    monkeypatch.setattr("shotfind.tui.widgets.drawing.renderer.write_raw", lambda _, codes: sent.append(codes))
    async with using(library, size=(80, 24), terminal=Terminal("kitty", tmux=True)) as user:
        await user.press("enter")
        first_page = on_screen()
        await user.press("+", "+")
        await user.wait_for(lambda: user.main.preview.picture._view.placed)
        pause("calm")
        sent.clear()
        pause("calm", client="second")
        await user.settle()
        assert uploaded() == sorted(on_screen())
        await user.press("-", "-")
        assert len(on_screen() & first_page) > 5
        assert set(uploaded()) >= on_screen()
