"""Users' text and numbers, as they are shown."""

from __future__ import annotations

import re

# Control characters, line breaks, direction overrides, and the bytes of names that are not UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Text that cannot move the cursor or change the terminal."""
    return _UNSAFE.sub("\ufffd", str(text))


def clock(seconds: float) -> str:
    """As a player shows it: 03:10, or 1:02:45."""
    minutes, whole = divmod(int(max(seconds, 0) + 0.001), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{whole:02}" if hours else f"{minutes:02}:{whole:02}"


def span(start: float, end: float) -> str:
    return f"{clock(start)}–{clock(end)}"


def exact_clock(seconds: float) -> str:
    """To the frame: 03:10.042."""
    whole, milliseconds = divmod(round(max(seconds, 0) * 1000), 1000)
    return f"{clock(whole)}.{milliseconds:03}"


def roughly(seconds: float) -> str:
    """A length of time in one unit: 40 s, 4 min, 312 h."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.0f} h"


def percent_done(fraction: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{int(fraction * 100 + 1e-6)}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
