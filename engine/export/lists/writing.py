"""Clips as CSV and JSON. Every path in them is absolute."""

import csv
import io
import json
import re

from shotfind.engine.export.clip import Clip

TEXT_FIELDS = ("note", "words")

# An apostrophe goes wherever a spreadsheet could see a formula begin. One that splits at semicolons or tabs
# sees a new cell after each of those, and after a line break. Apostrophes that were there get one more.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"""(?=['"\s]*[-=+@－＝＋＠]|'*[\t\r](?!\n))"""


def as_csv(clips: list[Clip]) -> bytes:
    """No cell can be a formula: a path begins at its root, and its quotes hold whatever the separator."""
    rows, text = _rows(clips), io.StringIO()
    csv.writer(text).writerow(rows[0])
    cells = ([_guarded(str(cell)) if name in TEXT_FIELDS else cell for name, cell in row.items()] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(cells)
    return text.getvalue().encode(errors="surrogateescape")


def as_json(clips: list[Clip]) -> bytes:
    return (json.dumps(_rows(clips), indent=2) + "\n").encode()


def unguarded(cell: str) -> str:
    """The text that a cell was written for."""
    return re.sub(f"{_CELL_START}'{_FORMULA}", "", cell)


def _guarded(text: str) -> str:
    return re.sub(_CELL_START + _FORMULA, "'", text.encode(errors="replace").decode())


def _rows(clips: list[Clip]) -> list[dict[str, str | float]]:
    """Notes and words are there only if some clip has them."""
    texts = [name for name in TEXT_FIELDS if any(getattr(clip, name) for clip in clips)]
    return [
        {"video": str(clip.video)}
        | {name: round(getattr(clip, name), 6) for name in ("time", "start", "end")}
        | {name: getattr(clip, name) for name in texts}
        for clip in clips
    ]
