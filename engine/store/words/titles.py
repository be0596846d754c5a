"""The title tags and the chapters of all videos."""

from __future__ import annotations

from shotfind.engine.line import Source
from shotfind.engine.store.catalogue import Catalogue


def titles(catalogue: Catalogue, source: Source) -> list[tuple[int, float, float, str]]:
    """The video's id, the start, the end and the text of each. The join spares a scan of all that is said."""
    return catalogue.query(
        "SELECT video, start, end, text FROM title_words CROSS JOIN lines ON id = title_words.rowid WHERE source = ?",
        source,
    )
