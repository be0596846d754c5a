import pytest

from shotfind.tui.terminal import tmux
from shotfind.tui.terminal.graphics import kitty_images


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

    def pause(epoch, visible=True):
        monkeypatch.setattr(tmux, "pane", lambda: tmux.Pane("", frozenset(), True, visible, True, (0, 0), epoch))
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
