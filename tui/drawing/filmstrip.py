"""Draws a hit: its own frames, and where there is room the scenes around them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rich.style import Style
from textual.strip import Strip

from shotfind.engine import IndexedVideo
from shotfind.tui.drawing.thumbnails import Thumbnails, greyed, identity, trimmed
from shotfind.tui.state.compaction import Piece, compact, frames_by_column, opened, scene_bounds
from shotfind.tui.terminal.painter import Painter


@dataclass(frozen=True)
class Filmstrip:
    """What to draw. Equal ones look the same, so a tile that has one needs no repainting."""

    video: Path
    times: tuple[float, ...]  # one for each step
    width: int
    rows: int
    frame_width: int | None = None  # None: the frames fill the width, with no scenes around
    seen: frozenset[tuple[float, float]] = frozenset()  # the scenes that are grey
    edition: int = 0
    opened: int | None = None  # the column of the sliver under the mouse


class Drawing(NamedTuple):
    lines: list[Strip]
    times: list[float | None]  # of the key-frame in each column
    own_columns: range  # those of the hit's own frames
    slivers: list[bool]  # by column


def _pieces(film: Filmstrip, video: IndexedVideo) -> tuple[list[Piece], range]:
    """With the columns of the hit's own frames."""
    shown = [video.index_at(time) for time in film.times][: film.width]
    frame_width = min(film.frame_width or film.width, film.width // len(shown))
    spare = film.width - frame_width * len(shown)
    if film.frame_width is None:
        frames = [Piece((index,), frame_width, whole=True) for index in shown]
        return [*frames, Piece((), spare)] if spare else frames, range(film.width - spare)
    pieces = compact(scene_bounds(video), shown, film.width, frame_width)
    return pieces, range(spare // 2, film.width - (spare + 1) // 2)


def draw(film: Filmstrip, thumbnails: Thumbnails, painter: Painter, gap: Style) -> Drawing:
    video = thumbnails.video(film.video)
    pieces, own_columns = _pieces(film, video)
    cell_width, cell_height = painter.terminal.cell_size

    def paint(piece: Piece) -> list[Strip]:
        if not piece.frames:
            return [Strip.blank(piece.width, gap)] * film.rows
        first, aspect = piece.frames[0], piece.width * cell_width / (film.rows * cell_height)
        if piece.whole:
            picture = trimmed(thumbnails.picture(video, first), aspect)
        else:
            picture = thumbnails.slices(video, piece.frames, aspect)
        seen = any(start <= video.times[first] < end for start, end in film.seen)
        key = identity(video, first), piece, seen
        return painter.strips(key, greyed(picture) if seen else picture, piece.width, film.rows)

    frame_width = len(own_columns) // len(film.times) or 1
    shown = pieces if film.opened is None else opened(pieces, film.opened, frame_width)
    painted = [paint(piece) for piece in shown]
    lines = painted[0] if len(painted) == 1 else [Strip.join(parts) for parts in zip(*painted, strict=True)]
    times = [None if frame is None else float(video.times[frame]) for frame in frames_by_column(pieces)]
    slivers = [bool(piece.frames) and not piece.whole for piece in pieces for _ in range(piece.width)]
    return Drawing(lines, times, own_columns, slivers)
