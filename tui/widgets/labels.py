"""Users' words and other marks, set at their places over the lines of a canvas or a picture."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Offset, Region
from textual.strip import Strip

from shotfind.engine import Thing
from shotfind.tui.printable import printable
from shotfind.tui.widgets.lines import text_line


def label_regions(things: Sequence[Thing], area: Region) -> list[Region]:
    """Each is centred on its position, with a cell to spare at either end, and gives way to earlier ones by a row."""
    regions: list[Region] = []
    for thing in things:
        width = min(cell_len(printable(thing.text)) + 2, area.width)
        x, y = area.x + int(thing.x * area.width) - width // 2, area.y + int(thing.y * area.height)
        places = [Region(x, y + down, width, 1).translate_inside(area) for down in (0, 1, -1)]
        regions.append(next((place for place in places if not any(map(place.overlaps, regions))), places[0]))
    return regions


def label(text: str, width: int, style: Style, ends: str = "  ") -> Strip:
    """Blank ends give their room to a text that would not fit."""
    text = printable(text)
    left, right = ("", "") if ends.isspace() and cell_len(text) + 2 > width else (ends[0], ends[1])
    return text_line(width, style, [(left + text, style)], [(right, style)])


def overlay(lines: list[Strip], x: int, y: int, cover: Strip) -> None:
    """What lies outside the lines is cut off."""
    line = lines[y]
    covered = Strip.join([line.crop(0, max(x, 0)), cover.crop(max(-x, 0)), line.crop(x + cover.cell_length)])
    lines[y] = covered.crop(0, line.cell_length)


def overlay_cells(lines: list[Strip], origin: Offset, cells: Mapping[tuple[int, int], Segment]) -> None:
    """Many single cells at once, over lines that have no wide letters."""
    for row in {y for _, y in cells}:
        line = lines[origin.y + row]
        old = (Segment(letter, style) for text, style, _ in line for letter in text)
        lines[origin.y + row] = Strip(
            (cells.get((x, row), cell) for x, cell in enumerate(old, -origin.x)), line.cell_length
        )
