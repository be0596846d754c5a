"""Reclaims the space of videos that no file holds any more."""

from __future__ import annotations

import numpy as np

from shotfind.engine.store.columns import THUMBNAIL_BYTES
from shotfind.engine.store.snapshot import Snapshot
from shotfind.engine.store.writer import Writer

_ROWS_AT_ONCE = 4096


def compact(writer: Writer) -> None:
    """Copy the live rows into new files, and switch to them in one commit."""
    catalogue = writer.catalogue
    catalogue.change("DELETE FROM videos WHERE id NOT IN (SELECT video FROM files WHERE video NOT NULL)")
    writer.commit()
    old = Snapshot(catalogue)
    live = np.flatnonzero(old.live)
    if len(live) < old.rows:
        names = writer.columns.keys() - {"thumbnail", THUMBNAIL_BYTES}
        for name in list(writer.columns):
            writer.renew(name, old.take(name, live[:0]))
        for first in range(0, len(live), _ROWS_AT_ONCE):
            rows = live[first : first + _ROWS_AT_ONCE]
            writer.append({name: old.take(name, rows) for name in names})
            writer.append_thumbnails([old.thumbnail(row) for row in rows.tolist()])
        moves = zip(np.searchsorted(live, old.first_rows).tolist(), old.video_ids.tolist(), strict=True)
        catalogue.change_many("UPDATE videos SET first_row = ? WHERE id = ?", moves)
        writer.commit()
    # Forgotten names and subtitles must not linger in the index of words, or in free pages.
    catalogue.query("INSERT INTO words (words) VALUES ('optimize')")
    catalogue.query("VACUUM")
