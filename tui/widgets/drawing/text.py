"""Lays out users' text in cells: wrapped at spaces, by the width of each letter, with its matches highlighted."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, chop_cells
from rich.style import Style

from shotfind.tui.printable import printable

Span = tuple[str, Style]


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(text) for text, _ in spans)


def highlighted(text: str, matches: Sequence[tuple[int, int]], style: Style, highlight: Style) -> list[Span]:
    spans, done = [], 0
    for start, end in sorted(matches):
        spans += [(text[done:start], style), (text[max(start, done) : end], highlight)]
        done = max(done, end)
    return [*spans, (text[done:], style)]


def wrapped(spans: Sequence[Span], width: int, height: int, focus: int = 0) -> list[list[Span]]:
    """At most `height` rows, with … where the text is cut. The letter at `focus` is among them."""
    text = printable(re.sub(r"\s", " ", "".join(part for part, _ in spans)))  # every letter keeps its place
    if len(rows := list(_rows(text, width))) > height:
        rows = list(_rows(text, width - 2))
    focused = next((number for number, row in enumerate(rows) if focus < row.stop), 0)
    first = 0 if focused < height else min(focused - (height - 1) // 2, len(rows) - height)
    lines = [list(_spans_in(row, text, spans)) for row in rows[first : first + max(height, 0)]]
    if lines and first:
        lines[0].insert(0, ("…", lines[0][0][1]))
    if lines and first + height < len(rows):
        lines[-1].append(("…", lines[-1][-1][1]))
    return lines


def _rows(text: str, width: int) -> Iterator[range]:
    """A word that is wider than a row, as a Chinese sentence is, is broken anywhere."""
    start = end = 0
    for word in re.finditer(r"\S+", text):
        if end > start and cell_len(text[start : word.end()]) > width:
            yield range(start, end)
            start = word.start()
        for piece in filter(None, chop_cells(text[start : word.end()], max(width, 2))[:-1]):
            yield range(start, start + len(piece))
            start += len(piece)
        end = word.end()
    if end > start:
        yield range(start, end)


def _spans_in(row: range, text: str, spans: Sequence[Span]) -> Iterator[Span]:
    start = 0
    for part, style in spans:
        if piece := text[max(start, row.start) : min(start + len(part), row.stop)]:
            yield piece, style
        start += len(part)
