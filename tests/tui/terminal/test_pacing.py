import pytest

from shotfind.tui.terminal.pacing import LOST, TYPING_PAUSE, WINDOW, Pacer


class Wire:
    def __init__(self):
        self.now, self.clear, self.written, self.searching = 0.0, False, [], False
        self.pacer = Pacer(self.written.append, lambda: self.searching, lambda: self.now, lambda: self.clear)

    def send(self, size, answered_after=None):
        self.pacer.count(size)
        self.pacer.ask()
        if answered_after is not None:
            self.now += answered_after
            self.pacer.answered()


@pytest.fixture
def wire():
    return Wire()


def test_a_slow_link_carries_one_window_until_the_terminal_answers(wire):
    wire.send(WINDOW)
    assert wire.written == ["\x1b[6n"]
    assert not wire.pacer.has_room()
    wire.now += 0.25
    wire.pacer.answered()
    assert wire.pacer.slow
    assert wire.pacer.has_room()


def test_on_a_slow_link_pictures_wait_for_a_pause_in_typing_and_for_the_newest_search(wire):
    wire.pacer.key_pressed()
    assert not wire.pacer.has_room()
    wire.now += TYPING_PAUSE
    assert wire.pacer.has_room()
    wire.searching = True
    assert not wire.pacer.has_room()


def test_a_fast_link_holds_nothing_back_until_it_slows_down(wire):
    wire.send(5000, answered_after=0.002)
    wire.pacer.key_pressed()
    wire.pacer.count(10 * WINDOW)
    assert wire.pacer.has_room()
    wire.send(1, answered_after=1.5)
    assert wire.pacer.slow


def test_a_terminal_that_never_answers_is_paced_by_its_buffer(wire):
    wire.send(WINDOW)
    wire.now += 0.1
    assert not wire.pacer.has_room()
    wire.clear = True
    assert wire.pacer.has_room()


def test_a_lost_answer_does_not_stop_the_pictures(wire):
    wire.send(1, answered_after=0.2)
    wire.send(WINDOW)
    wire.now += LOST + 0.1
    assert wire.pacer.has_room()


def test_the_first_answer_corrects_what_a_deep_buffer_suggested(wire):
    wire.clear = True
    wire.send(WINDOW)
    wire.now += 0.01
    assert wire.pacer.has_room()
    wire.send(WINDOW, answered_after=0.2)
    assert wire.pacer.slow
    assert not wire.pacer.has_room()
