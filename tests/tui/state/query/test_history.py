from hypothesis import given
from hypothesis import strategies as st

from shotfind.tui.state.query.history import History


@given(st.lists(st.integers(1), min_size=1, unique=True))
def test_undo_walks_back_through_every_state_and_redo_forward(states):
    history = History(0)
    for state in states:
        history.record(state)
    for state in [*states[-2::-1], 0, 0]:
        history.undo()
        assert history.present == state
    for state in [*states, states[-1]]:
        history.redo()
        assert history.present == state


def test_one_gesture_is_one_undo():
    history = History("start")
    for state, gesture in [("a", 1), ("ab", 1), ("ab c", 2), ("ab cd", 2)]:
        history.record(state, gesture)
    history.undo()
    assert history.present == "ab"


def test_an_edit_after_an_undo_drops_the_future_and_can_itself_be_undone():
    history = History(0)
    history.record(1)
    history.record(2, "drag")
    history.undo()
    history.record(3, "drag")
    history.redo()
    assert history.present == 3
    history.undo()
    assert history.present == 1
