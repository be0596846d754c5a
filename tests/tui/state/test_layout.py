from hypothesis import given
from hypothesis import strategies as st

from shotfind.tui.state.layout import CONTEXT_LEVELS, TILE_SIZES, Arrangement, Grid

GRID = Grid(columns=3, rows=2, slot_width=10, frame_width=10, frame_rows=3)


@given(
    st.integers(8, 300),
    st.integers(2, 90),
    st.sampled_from(TILE_SIZES),
    st.integers(0, CONTEXT_LEVELS - 1),
    st.integers(1, 16),
)
def test_the_last_lane_fits_the_space(width, height, size, context, steps):
    grid = Grid.fit(width, height, size, context, steps)
    x, y = grid.corner(len(grid) - 1)
    assert x + grid.slot_width <= width
    assert y + grid.frame_rows + 1 <= height


def test_more_context_means_fewer_columns_down_to_one():
    assert [Grid.fit(157, 55, "medium", level).columns for level in range(CONTEXT_LEVELS)] == [5, 2, 1]


def test_the_cursor_reads_on_across_rows_and_pages_and_stops_at_the_ends():
    hits = Arrangement(GRID, 8)
    assert [hits.move(2, 1, 0), hits.move(0, -1, 0), hits.move(5, 0, 1), hits.move(7, 1, 0)] == [3, 0, 7, 7]
    assert hits.page(6) == hits.page(0, pages_on=1) == [6, 7, None, None, None, None]


def test_grouped_a_video_has_one_row_which_scrolls_sideways():
    hits = Arrangement(GRID, 6, "abaaab")
    assert hits.page(0) == [0, 2, 3, 1, 5, None]
    assert hits.beyond(3) == 1
    assert hits.page(hits.move(3, 1, 0)) == [4, None, None, 1, 5, None]
