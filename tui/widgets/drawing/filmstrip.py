"""Draws a hit: its own frames, and where there is room the scenes around them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from shotfind.engine import IndexedVideo
from shotfind.tui.state.compaction import Piece, compact, frames_by_column, opened, scene_bounds
from shotfind.tui.terminal.graphics.painter import Painter
from shotfind.tui.widgets.drawing.thumbnails import Thumbnails, greyed, identity, trimmed


@dataclass(frozen=True)
class Filmstrip:
    """What to draw. Equal ones look the same, so a tile that has one needs no repainting."""

    video: Path
    times: tuple[float, ...]  # one for each step
    width: int
    rows: int
    frame_width: int | None = None  # None: the frames fill the width, with no scenes around
    seen: frozenset[tuple[float, float]] = frozenset()  # the scenes that are grey
    revision: int = 0
    opened: int | None = None  # the column of the sliver under the mouse
    notice: str = ""  # stands in for the frames of a file that has none


class Drawing(NamedTuple):
    lines: list[Strip]
    times: list[float | None]  # of the key-frame in each column
    own_columns: range  # those of the hit's own frames
    slivers: list[bool]  # by column
    duration: float = 0  # of the video


def _pieces(filmstrip: Filmstrip, video: IndexedVideo) -> tuple[list[Piece], range]:
    """With the columns of the hit's own frames."""
    shown = [video.index_at(time) for time in filmstrip.times][: filmstrip.width]
    frame_width = min(filmstrip.frame_width or filmstrip.width, filmstrip.width // len(shown))
    spare = filmstrip.width - frame_width * len(shown)
    if filmstrip.frame_width is None:
        frames = [Piece((index,), frame_width, whole=True) for index in shown]
        return [*frames, Piece((), spare)] if spare else frames, range(filmstrip.width - spare)
    pieces = compact(scene_bounds(video), shown, filmstrip.width, frame_width)
    return pieces, range(spare // 2, filmstrip.width - (spare + 1) // 2)


def draw_notice(filmstrip: Filmstrip, style: Style) -> Drawing:
    width, rows = filmstrip.width, filmstrip.rows
    texts = (filmstrip.notice[:width] if row == (rows - 1) // 2 else "" for row in range(rows))
    return Drawing([Strip([Segment(text.center(width), style)], width) for text in texts], [], range(width), [])


def draw(filmstrip: Filmstrip, video: IndexedVideo, thumbnails: Thumbnails, painter: Painter, gap: Style) -> Drawing:
    pieces, own_columns = _pieces(filmstrip, video)
    cell_width, cell_height = painter.terminal.cell_size

    def paint(piece: Piece) -> list[Strip]:
        if not piece.frames:
            return [Strip.blank(piece.width, gap)] * filmstrip.rows
        first, aspect = piece.frames[0], piece.width * cell_width / (filmstrip.rows * cell_height)
        if piece.whole:
            picture = trimmed(thumbnails.picture(video, first), aspect)
        else:
            picture = thumbnails.slices(video, piece.frames, aspect)
        seen = any(start <= video.times[first] < end for start, end in filmstrip.seen)
        key = identity(video, first), piece, seen
        return painter.strips(key, greyed(picture) if seen else picture, piece.width, filmstrip.rows)

    frame_width = len(own_columns) // len(filmstrip.times) or 1
    shown = pieces if filmstrip.opened is None else opened(pieces, filmstrip.opened, frame_width)
    painted = [paint(piece) for piece in shown]
    lines = painted[0] if len(painted) == 1 else [Strip.join(parts) for parts in zip(*painted, strict=True)]
    times = [None if frame is None else float(video.times[frame]) for frame in frames_by_column(pieces)]
    slivers = [bool(piece.frames) and not piece.whole for piece in pieces for _ in range(piece.width)]
    return Drawing(lines, times, own_columns, slivers, video.duration)
