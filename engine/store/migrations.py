"""From each released format of a library to the next.

A migration changes the catalogue alone, in one transaction. So a kill or a full disk leaves the old format whole, and
a library that may not be written to can be migrated in memory. Each spells out the names and values of its own two
formats, since the rest of the code moves on.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable
from pathlib import Path

import numpy as np

from shotfind.engine.store.words.spelling import fold


def migrate(connection: sqlite3.Connection, folder: Path) -> None:
    """Bring a catalogue to the current format. Foreign keys must be off, so that tables can be laid out anew."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        ((version,),) = connection.execute("PRAGMA user_version")
        for migration in _MIGRATIONS[version - 1 :]:
            migration(connection, folder)
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _to_format_2(connection: sqlite3.Connection, folder: Path) -> None:
    """Progress moves from flags on videos and files, and from the spool, to one table of results."""
    settings = {name: json.loads(value) for name, value in connection.execute("SELECT name, value FROM settings")}
    recipe = settings.get("recipe", {})
    time_files = [folder / "columns" / name for (name,) in connection.execute(_TIME_COLUMN)]

    def version(*names: str) -> str:
        return json.dumps({"version": 1} | {name: recipe.get(name) for name in names}, sort_keys=True)

    connection.create_function("version_of", -1, version)
    connection.create_function("fold", 1, fold)
    connection.create_function("time_at", 1, lambda row: np.fromfile(time_files[0], "<f8", 1, offset=8 * row).item())
    for statement in Path(__file__).with_name("to_format_2.sql").read_text().split(";\n"):
        connection.execute(statement)  # `executescript` would commit first
    if "*" in settings.get("exclude", ()):  # a pattern that was stored letter by letter, and shut out everything
        patterns = [pattern for pattern in settings["exclude"] if len(pattern) > 1]
        connection.execute("UPDATE settings SET value = ? WHERE name = 'exclude'", [json.dumps(patterns)])


_TIME_COLUMN = "SELECT file FROM columns WHERE name = 'time'"
_MIGRATIONS: tuple[Callable[[sqlite3.Connection, Path], None], ...] = (_to_format_2,)
FORMAT_VERSION = 1 + len(_MIGRATIONS)
