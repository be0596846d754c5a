"""A sketch as lines of cells, from the bottom up: colours, edges, words, and the pen."""

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip

from shotfind.tui.state.query.sketch import Sketch
from shotfind.tui.widgets.drawing.canvas import Canvas
from shotfind.tui.widgets.drawing.theme import colored
from shotfind.tui.widgets.labels import label, label_regions, overlay
from shotfind.tui.widgets.lines import Ui

_FAINT = (128, 128, 128)


def sheet(ui: Ui, sketch: Sketch, width: int, height: int, with_pen: bool = False) -> list[Strip]:
    canvas = Canvas(width, height, ui.theme.paper)
    if with_pen:
        for zone in range(1, 10):
            canvas.write(*canvas.cell_at(Sketch().jump(zone).pen), ui.keymap.first(f"zone_{zone}"), _FAINT)
    canvas.centroids(sketch.centroids)
    canvas.edges(sketch.edges)
    lines, pen = canvas.lines(), "<+>" if sketch.held else "[+]"
    # On a word, the pen's brackets go round it.
    chosen = sketch.under_pen("things") if with_pen and sketch.held in (None, "things") else None
    regions = label_regions(sketch.things, Region(0, 0, width, height))
    for index, (thing, region) in enumerate(zip(sketch.things, regions, strict=True)):
        style, ends = (ui.theme.selected, pen[::2]) if index == chosen else (ui.theme.label, "  ")
        overlay(lines, *region.offset, label(thing.text, region.width, style, ends))
    if with_pen and chosen is None:
        column, row = canvas.cell_at(sketch.pen)
        overlay(lines, column - 1, row, Strip([Segment(pen, colored(None, canvas.color_at(column, row)))]))
    return lines
