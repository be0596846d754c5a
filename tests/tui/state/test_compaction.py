from itertools import accumulate

from hypothesis import given
from hypothesis import strategies as st

from shotfind.tui.state.compaction import compact, frames_by_column, opened

BOUNDS = [0, 10, 27, 28, 40]


def picture(pieces):
    return "".join(f"[{p.frames[0]}]" if p.whole else ("|" if p.frames else " ") * p.width for p in pieces).strip()


def test_a_scene_is_one_frame_and_slivers_that_grow_with_its_length():
    assert picture(compact(BOUNDS, [10], 80, 10)) == "[0]||| [10]|||| [27] [28]|||"


def test_the_scene_opens_at_the_frame_under_the_cursor():
    assert picture(compact(BOUNDS, [19], 80, 10)) == "[0]||| |||[19]|| [27] [28]|||"


def test_a_lone_scene_unfolds_into_the_spare_room():
    assert picture(compact([0, 41], [20], 54, 10)) == "[5] [15] [20] [26] [36]"


def test_a_sliver_opens_away_from_the_middle_and_the_hit_stays_in_place():
    closed = compact(BOUNDS, [10], 80, 10)
    assert frames_by_column(closed)[45] == 13
    assert frames_by_column(opened(closed, 45, 10))[35:55] == [10] * 10 + [13] * 10
    assert {len(frames_by_column(opened(closed, column, 10))) for column in range(80)} == {80}


@given(st.lists(st.integers(1, 50), min_size=1), st.integers(1, 200), st.integers(1, 40), st.data())
def test_the_pieces_fill_the_width_in_the_order_of_time(lengths, width, frame_width, data):
    bounds = [0, *accumulate(lengths)]
    shown = data.draw(st.integers(0, bounds[-1] - 1))
    pieces = compact(bounds, [shown], width, frame_width)
    frames = [frame for piece in pieces for frame in piece.frames]
    assert sum(piece.width for piece in pieces) == width
    assert frames == sorted(set(frames))
    assert shown in frames
