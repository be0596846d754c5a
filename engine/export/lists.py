"""Clips as CSV and JSON. Every path in them is absolute."""

import csv
import io
import json

from shotfind.engine.export.clip import Clip

FIELDS = ("video", "time", "start", "end")


def _row(clip: Clip) -> tuple[str, float, float, float]:
    return str(clip.video), round(clip.time, 6), round(clip.start, 6), round(clip.end, 6)


def as_csv(clips: list[Clip]) -> bytes:
    """No cell can be a formula: a path begins at its root, and its quotes hold whatever the separator."""
    text = io.StringIO()
    csv.writer(text).writerow(FIELDS)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_row, clips))
    return text.getvalue().encode(errors="surrogateescape")


def as_json(clips: list[Clip]) -> bytes:
    return (json.dumps([dict(zip(FIELDS, _row(clip), strict=True)) for clip in clips], indent=2) + "\n").encode()
