"""The user's earlier searches in one library, which outlive the app.

Each is a query file of its own, so two apps need no lock, and a damaged file costs one search.
"""

from __future__ import annotations

import hashlib
import os
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from shotfind.engine import Query, ShotfindError, read_query, write_query

KEPT = 200  # searches


class EarlierSearch(NamedTuple):
    query: Query
    when: datetime


class SearchFiles:
    """They lie in the user's own folder, since a library may be shared. A name is a time and a hash of the query."""

    def __init__(self, library: Path) -> None:
        self.folder = user_state_path("shotfind") / "searches" / _digest(os.fsencode(library))

    def read(self) -> list[EarlierSearch]:
        """The newest first."""
        found = []
        for file in self._files():
            with suppress(ShotfindError, OSError):
                found.append(EarlierSearch(read_query(file), datetime.fromtimestamp(file.stat().st_mtime)))
        return found

    def add(self, query: Query, instead_of: Query | None = None) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        older, new = self._files(), self.folder / f"{time.time_ns():020}{_ending(query)}"
        write_query(query, new)
        new.chmod(0o600)
        replaced = _ending(query), _ending(instead_of or query)
        kept = [file for file in older if not file.name.endswith(replaced)][: KEPT - 1]
        for file in set(older) - set(kept):
            file.unlink(missing_ok=True)

    def clear(self) -> None:
        for file in self.folder.glob("*"):  # also any that a killed app left half written
            file.unlink(missing_ok=True)

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("*.json"), reverse=True)


def _ending(query: Query) -> str:
    return f"-{_digest(ascii((query.parts, query.filters)).encode())}.json"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
