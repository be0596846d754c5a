from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.style import Style

from shotfind.tui.widgets.drawing.text import highlighted, wrapped

PLAIN, MATCH = Style(), Style(bold=True)
TEXTS = st.text("ab é\u0301海😀\nש", max_size=200)


@given(TEXTS, TEXTS, st.integers(6, 60), st.integers(1, 5))
def test_rows_fit_and_the_match_is_among_them(before, after, width, height):
    spans = highlighted(f"{before}X{after}", [(len(before), len(before) + 1)], PLAIN, MATCH)
    rows = wrapped(spans, width, height, focus=len(before))
    assert len(rows) <= height
    assert all(cell_len("".join(text for text, _ in row)) <= width for row in rows)
    assert [text.strip("…") for row in rows for text, style in row if style == MATCH and text != "…"] == ["X"]


@given(TEXTS, st.integers(2, 60))
def test_with_room_no_letter_is_lost(text, width):
    shown = "".join(part for row in wrapped([(text, PLAIN)], width, 1000) for part, _ in row)
    assert "".join(shown.split()) == "".join(text.split())
