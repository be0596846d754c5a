"""How much a basket holds. Clips whose videos have changed are not exported, so they do not count."""

from collections.abc import Sequence

from shotfind.engine import Mark
from shotfind.tui.printable import clock, counted


def usable(marks: Sequence[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.state != "changed"]


def length_of(marks: Sequence[Mark]) -> float:
    return float(sum(mark.end - mark.start for mark in usable(marks)))


def size_of(marks: Sequence[Mark]) -> str:
    """Such as "6 clips · 29.5 s"."""
    count, seconds = len(usable(marks)), length_of(marks)
    parts = [counted(count, "clip"), f"{round(seconds, 1):g} s" if seconds < 100 else clock(seconds)]
    return " · ".join(parts + [f"{len(marks) - count:,} changed"] * (count < len(marks))) if marks else "empty"
