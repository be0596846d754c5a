"""A sighting is a line of text for as long as it looks the same. Those that show one line are joined."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from shotfind.engine.descriptors.writing.boxes import Box
from shotfind.engine.descriptors.writing.reading import Reading

STEP = 0.2  # seconds: how exactly a line is timed
STEPS_A_LOOK = 5
BRIEF = 1.5  # seconds: a line that was seen at one look, or the time from one look to the next
_MAX_LEAP = 0.3  # of the picture's height, from one look to the next


@dataclass(frozen=True)
class Sighting:
    start: float
    end: float
    reading: Reading
    box: Box  # at its start, in fractions of the picture
    last_box: Box

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def box_at(self, time: float) -> Box:
        """If it moves evenly."""
        way = (time - self.start) / max(self.seconds - STEP, STEP)
        across, down = ((self.last_box[side] - self.box[side]) * way for side in (0, 1))
        return Box(self.box.left + across, self.box.top + down, self.box.right + across, self.box.bottom + down)


def join(sightings: Iterable[Sighting]) -> list[Sighting]:
    """One for each line, with its best reading. A line that comes back after a cutaway is another."""
    lines: list[Sighting] = []
    recent: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda one: (one.start, -one.reading.worth)):
        lines += [line for line in recent if line.end < sighting.start - BRIEF]
        recent = [line for line in recent if line.end >= sighting.start - BRIEF]
        if line := _in_its_place(sighting, recent) or _on_its_way(sighting, recent):
            recent.remove(line)
            sighting = _joined(line, sighting)
        recent.append(sighting)
    lines = sorted(lines + recent, key=lambda line: (line.start, line.box.top, line.box.left))
    return [line for line in lines if line.seconds > 2 * STEP or not any(_is_slip(line, other) for other in lines)]


def _is_slip(flash: Sighting, line: Sighting) -> bool:
    """However sure the recogniser was: the line stood there both before and after."""
    is_within = line.start < flash.start and flash.end < line.end and line.box.overlaps(flash.box)
    return is_within and flash.reading.resembles(line.reading)


def _in_its_place(later: Sighting, lines: Sequence[Sighting]) -> Sighting | None:
    """The line that stood there a moment ago."""

    def box_of(line: Sighting) -> Box:
        return line.last_box if line.box.overlaps(line.last_box) else line.box_at(later.start)

    there = sorted((line for line in lines if box_of(line).overlaps(later.box)), key=lambda line: -line.end)
    for line in there:
        if line.reading.agrees_with(later.reading) or _is_glimpse(line, later) or _is_glimpse(later, line):
            return line
    return None


def _is_glimpse(part: Sighting, whole: Sighting) -> bool:
    """A part of a line shows while it is wiped in or out, or while someone walks past it."""
    is_passing = part.seconds < BRIEF or (whole.start <= part.start and part.end <= whole.end)
    return part.reading.is_part_of(whole.reading) and (is_passing or part.reading.cuts_a_word_of(whole.reading))


def _on_its_way(later: Sighting, lines: Sequence[Sighting]) -> Sighting | None:
    """The line that has moved there. A heading that two slides have in different places has not."""

    def miss(line: Sighting) -> float:
        return math.dist(line.box_at(later.start)[:2], later.box[:2])

    def is_on_course(line: Sighting) -> bool:
        if line.seconds < BRIEF:  # its speed is unknown
            return max(line.box.shared(later.box)) > 0 and abs(later.box.top - line.box.top) < _MAX_LEAP
        return miss(line) < 1.5 * (later.box.bottom - later.box.top)

    just_gone = (line for line in lines if line.start < later.start and later.start - line.end > -2 * STEP)
    moved = [line for line in just_gone if is_on_course(line) and line.reading.agrees_with(later.reading)]
    return min(moved, key=miss, default=None)


def _joined(line: Sighting, later: Sighting) -> Sighting:
    best, other = sorted((line, later), key=lambda one: -one.reading.worth)
    last = later if later.end > line.end else line
    box, last_box = (best.box if best.box.overlaps(one) else one for one in (line.box, last.last_box))
    return Sighting(line.start, last.end, best.reading.mended_by(other.reading), box, last_box)
