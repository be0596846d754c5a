from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import Detail
from shotfind.tui.state.query.box import FIRST_BOX, centered, grown, moved

STEPS = st.integers(-20, 20)


def test_a_box_keeps_its_size_at_the_side():
    assert centered(FIRST_BOX, (1, 0)) == moved(FIRST_BOX, 99, -99) == (0.6, 0, 1, 0.4)


@given(st.lists(st.tuples(st.sampled_from([moved, grown]), STEPS, STEPS)))
def test_any_run_of_keys_leaves_a_valid_crop(edits):
    box = FIRST_BOX
    for edit, across, down in edits:
        box = edit(box, across, down)
        assert Detail(Path("a.mp4"), 0, box).box == box
