"""Which analyses a library has, and how far each has come with each video.

Every video has a row for every version of every analysis, from the moment when either is entered. So what is left to
do is one look at an index, however large the library.
"""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.store.catalogue import Catalogue

Output = Literal["key-frames", "columns", "lines"]
MAX_TRIES = 3  # runs that may fail on a file, before it waits to be changed or named


class Due(NamedTuple):
    """A video that an analysis has yet to finish."""

    id: int
    first_row: int
    key_frames: int
    duration: float
    until: float  # the analysis is done up to this time
    tries: int
    has_stand_ins: bool

    @property
    def rows(self) -> NDArray[np.int64]:
        return np.arange(self.first_row, self.first_row + self.key_frames)


@dataclass(frozen=True)
class AnalysisStatus:
    name: str
    done: int  # videos
    failed: int
    videos: int  # that it is for: those that cannot be decoded count only for the key-frames
    seconds_done: float  # of footage
    seconds: float  # that have been decoded


_DUE = (
    "SELECT id, first_row, key_frames, duration, until, tries, stand_in FROM results JOIN videos ON id = video"
    " WHERE NOT done AND analysis = ? AND former_path IS NULL"
)
_OTHER_VERSIONS = "SELECT id FROM analyses WHERE name = (SELECT name FROM analyses WHERE id = ?1) AND id != ?1"


def register(catalogue: Catalogue, name: str, version: Mapping[str, Any], output: Output, required: bool) -> int:
    """Make this the version that is wanted, and return its id.

    Of the columns that other versions have filled, the oldest stay, and are searched until this one is done.
    """
    text = json.dumps(version, sort_keys=True)
    known = dict(catalogue.query("SELECT version, id FROM analyses WHERE name = ? ORDER BY id", name))
    ids = list(known.values())
    if output == "columns":
        wanted = known.get(text)  # it stays anyway, and finding that it has no results reads every video's
        kept = [wanted, *(one for one in ids[:1] if one != wanted and _has_results(catalogue, one))]
        _delete(catalogue, [one for one in ids if one not in kept])
    elif text in known and known[text] != ids[-1]:  # a later version has replaced some of its results
        _delete(catalogue, [known.pop(text)])
    if text in known:
        return int(known[text])
    entered = catalogue.change("INSERT INTO analyses VALUES (NULL, ?, ?, ?, ?)", name, text, output, required).lastrowid
    catalogue.change("INSERT INTO results (video, analysis) SELECT id, ? FROM videos", entered)
    return int(entered or 0)


def require(catalogue: Catalogue, names: Collection[str]) -> None:
    """Videos are pending without these analyses, and not for one that shotfind no longer has."""
    known = catalogue.query("SELECT id, name, required FROM analyses")
    wrong = [(name in names, analysis) for analysis, name, required in known if required != (name in names)]
    catalogue.change_many("UPDATE analyses SET required = ? WHERE id = ?", wrong)


def register_video(catalogue: Catalogue, video: int) -> None:
    catalogue.change("INSERT OR IGNORE INTO results (video, analysis) SELECT ?, id FROM analyses", video)


def due(catalogue: Catalogue, analysis: int, video: int | None = None) -> list[Due]:
    """In the order of their rows; or only the one `video`, if it is due."""
    if video is None:
        return [Due(*row) for row in catalogue.query(f"{_DUE} ORDER BY first_row, id", analysis)]
    return [Due(*row) for row in catalogue.query(f"{_DUE} AND video = ?", analysis, video)]


def lacking(catalogue: Catalogue, name: str) -> tuple[int, float]:
    """How many videos the newest version of an analysis has yet to finish, and how many of their seconds."""
    ((videos, seconds),) = catalogue.query(
        "SELECT count(*), total(max(duration - ifnull(until, 0), 0)) FROM videos"
        " LEFT JOIN results ON video = id AND analysis = (SELECT max(id) FROM analyses WHERE name = ?)"
        " WHERE key_frames > 0 AND former_path IS NULL AND done IS NOT 1 AND ifnull(tries, 0) < ?",
        *(name, MAX_TRIES),
    )
    return videos, seconds


def newest(catalogue: Catalogue) -> dict[str, int]:
    """The id of each analysis's newest version, by its name."""
    return dict(catalogue.query("SELECT name, max(id) FROM analyses GROUP BY name"))


def is_newest(catalogue: Catalogue, name: str, version: Mapping[str, Any]) -> bool:
    newest = catalogue.values("SELECT version FROM analyses WHERE name = ? ORDER BY id DESC LIMIT 1", name)
    return version in map(json.loads, newest)


def tally(catalogue: Catalogue) -> list[AnalysisStatus]:
    """Of each analysis's newest version, with the key-frames first."""
    rows = catalogue.query(
        "SELECT name, sum(done), sum(NOT done AND failure NOT NULL), count(*),"
        " total(CASE WHEN done THEN duration ELSE min(until, duration) END), total(duration)"
        " FROM videos JOIN results ON video = videos.id JOIN analyses ON analyses.id = analysis"
        " WHERE former_path IS NULL AND analysis IN (SELECT max(id) FROM analyses GROUP BY name)"
        " AND (key_frames OR output = 'key-frames' OR videos.id NOT IN"
        "  (SELECT video FROM results WHERE NOT done AND failure NOT NULL))"
        " GROUP BY analysis ORDER BY output != 'key-frames', NOT required, analysis"
    )
    return [AnalysisStatus(*row) for row in rows]


def is_decoded(catalogue: Catalogue, video: int) -> bool:
    decoded = "SELECT 1 FROM results JOIN analyses ON id = analysis WHERE video = ? AND output = 'key-frames' AND done"
    return bool(catalogue.query(decoded, video))


def advance(catalogue: Catalogue, analysis: int, video: int, until: float) -> None:
    """Record that the video is done up to that time, which at its end is infinite."""
    result = "WHERE analysis = ?1 AND video = ?2"
    if until < math.inf:
        catalogue.change(f"UPDATE results SET until = ?3 {result}", analysis, video, until)
        return
    catalogue.change(
        f"UPDATE results SET done = 1, until = 0, stand_in = 0, failure = NULL, tries = 0 {result}", analysis, video
    )
    catalogue.change(
        f"DELETE FROM results WHERE video = ?2 AND analysis IN ({_OTHER_VERSIONS} AND output != 'columns')",
        *(analysis, video),
    )


def fail(catalogue: Catalogue, analysis: int, video: int, reason: str, for_good: bool) -> None:
    catalogue.change(
        "UPDATE results SET failure = ?, tries = max(tries + 1, ?) WHERE analysis = ? AND video = ?",
        *(reason.encode(errors="replace").decode(), MAX_TRIES * for_good, analysis, video),
    )


def try_again(catalogue: Catalogue, videos: Collection[int]) -> None:
    catalogue.change_many("UPDATE results SET tries = 0 WHERE video = ? AND tries", [(video,) for video in videos])


def redo(catalogue: Catalogue, name: str, videos: Collection[int]) -> None:
    """Make an analysis due again. What it found before stays until it is replaced."""
    catalogue.change_many(
        "UPDATE results SET done = 0, until = 0, failure = NULL, tries = 0"
        " WHERE video = ? AND analysis IN (SELECT id FROM analyses WHERE name = ?)",
        [(video, name) for video in videos],
    )


def key_frames_replaced(catalogue: Catalogue, video: int, filled: Collection[int], has_stand_ins: bool) -> None:
    """The video has new rows, which the analyses in `filled` came with. Stand-ins are copies of its old rows."""
    catalogue.change(
        "UPDATE results SET stand_in = ? AND (done OR stand_in), done = 0, until = 0"
        " WHERE video = ? AND analysis IN (SELECT id FROM analyses WHERE output = 'columns')",
        *(has_stand_ins, video),
    )
    for analysis in filled:
        advance(catalogue, analysis, video, math.inf)


def key_frames_added(catalogue: Catalogue, video: int, time: float, filled: Collection[int]) -> None:
    """The video has more rows, from `time` on, which only the analyses in `filled` came with."""
    for analysis in set(catalogue.values("SELECT id FROM analyses WHERE output = 'columns'")) - set(filled):
        catalogue.change(
            "UPDATE results SET until = CASE WHEN done THEN ? ELSE until END, done = 0, stand_in = 0"
            " WHERE analysis = ? AND video = ?",
            *(time, analysis, video),
        )


def drop_replaced_versions(catalogue: Catalogue, analysis: int) -> None:
    """Once no video waits for this version, the others go, and readers switch to its columns."""
    others = catalogue.values(_OTHER_VERSIONS, analysis)
    if others and not any(video.key_frames for video in due(catalogue, analysis)):
        _delete(catalogue, others)


def _has_results(catalogue: Catalogue, analysis: int) -> bool:
    some = "SELECT 1 FROM results WHERE analysis = ? AND (done OR until OR stand_in) LIMIT 1"
    return bool(catalogue.query(some, analysis))


def _delete(catalogue: Catalogue, analyses: Collection[int]) -> None:
    for table, key in (("columns", "analysis"), ("analyses", "id")):
        catalogue.change_many(f"DELETE FROM {table} WHERE {key} = ?", [(analysis,) for analysis in analyses])
