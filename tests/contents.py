"""Everything that a library says about its videos, for comparing libraries."""

import hashlib
import sqlite3
from contextlib import closing

import numpy as np

from shotfind.engine.indexing.analyses.embeddings import EMBEDDING_SCALE
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import THUMBNAIL, THUMBNAIL_BYTES, column_files
from shotfind.engine.store.snapshot import Snapshot


def contents(folder):
    with closing(Catalogue.for_reading(folder)) as catalogue:
        snapshot, found = Snapshot(catalogue), {}
        columns = {file.column for file in column_files(catalogue)} - {THUMBNAIL, THUMBNAIL_BYTES}
        for video, (first, end) in enumerate(zip(snapshot.first_rows, snapshot.end_rows, strict=True)):
            rows = np.arange(first, end)
            data = {column.name: snapshot.take(column, rows).tobytes() for column in columns}
            data["thumbnails"] = b"".join(map(snapshot.thumbnail, rows))
            digests = {name: hashlib.md5(values).hexdigest() for name, values in data.items()}
            state = {"embedded": snapshot.filled(EMBEDDING_SCALE)[rows].all(), "duration": snapshot.durations[video]}
            found[tuple(copy.path for copy in snapshot.copies(video))] = digests | state
        return found


def bytes_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def relocate(library, old, new):
    """Make a library seem to have been built from the copy at `new` of the videos that were at `old`."""
    with closing(sqlite3.connect(library / "catalogue.sqlite")) as connection, connection:
        for table, key in (("roots", "path"), ("files", "path"), ("lines", "file")):
            connection.execute(f"UPDATE {table} SET {key} = CAST(replace({key}, ?, ?) AS BLOB)", [str(old), str(new)])
        for video in new.rglob("*.mp4"):
            status = video.stat()
            stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_ino, bytes(video)
            connection.execute("UPDATE files SET mtime_ns = ?, ctime_ns = ?, inode = ? WHERE path = ?", stamp)
