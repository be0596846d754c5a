"""Reclaims the space of the rows that no video has any more."""

from __future__ import annotations

from itertools import accumulate

import numpy as np

from shotfind.engine.store import videos
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.words import lines
from shotfind.engine.store.writer import Writer


def dead_rows(writer: Writer) -> int:
    return writer.rows - int(writer.catalogue.values("SELECT total(key_frames) FROM videos")[0])


def compact(writer: Writer) -> None:
    """Copy the live rows into new files, and switch to them in one commit."""
    writer.commit()
    if dead_rows(writer):
        live = videos.all_rows(writer.catalogue)
        writer.keep_only(np.concatenate([np.arange(rows.start, rows.stop) for rows in (range(0), *live.values())]))
        writer.sync()  # before the transaction begins, which keeps marks waiting
        videos.move(writer.catalogue, zip(live, accumulate(map(len, live.values()), initial=0), strict=False))
        writer.commit()


def wipe_free_pages(catalogue: Catalogue) -> None:
    """Forgotten names and subtitles must not linger in the indexes of words, or in the file's unused pages."""
    for index in lines.INDEXES.values():
        catalogue.query(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
    catalogue.query("VACUUM")
