"""What `features.py` works on: a synthetic library of hour-long videos whose files can be read, and one of format 1."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks import synthetic, word_lookup
from shotfind.engine import Library, Mark
from shotfind.engine.store.columns import SHOT, TIME
from shotfind.engine.store.writer import writing

HOUR = 3600
HOURS, CLIPS, FEW_CLIPS = 10, 30, 3  # at the usual size
LINE_SECONDS = 4
CLIPS_A_VIDEO = 10
FORMAT_1 = Path(__file__).parents[1] / "tests" / "store" / "format_1.zip"


def build(source_library, film, folder, scale):
    """All hour-long files are links to one loop of `film`. The first video lasts `scale` hours."""
    (folder / "videos").mkdir(parents=True)
    minute, hour = folder / "minute.mp4", folder / "hour.mp4"
    ffmpeg("-t", 60, "-i", film, "-vf", "scale=-2:360", "-r", 24, "-g", 48, "-crf", 38, "-b:a", "24k", minute)
    paths = [folder / "videos" / f"day {number}.mp4" for number in range(1, scale * (HOURS - 1) + 1)]
    for path, hours in ((hour, 1), (long := long_video(folder), scale)):
        ffmpeg("-stream_loop", -1, "-i", minute, "-t", hours * HOUR, "-c", "copy", path)
    for path in paths:
        os.link(hour, path)
    synthetic.build(source_library, folder / "library", scale * HOURS * HOUR, scale * HOURS, lxtube=False)
    with writing(folder / "library") as writer:
        _join_first_videos(writer, scale)
        videos = writer.catalogue.values("SELECT id FROM videos ORDER BY id")
        for video, path in zip(videos, [long, *paths], strict=True):
            stamp = os.fsencode(path), path.stat().st_size, path.stat().st_mtime_ns
            writer.catalogue.change("UPDATE files SET path = ?, size = ?, mtime_ns = ? WHERE video = ?", *stamp, video)
        word_lookup.add_lines(writer.catalogue, LINE_SECONDS)
    library = Library(folder / "library")
    starts = np.random.default_rng(0).integers(HOUR - 1, size=scale * CLIPS).tolist()
    marks = [Mark(paths[number // CLIPS_A_VIDEO], start, start, start + 1) for number, start in enumerate(starts)]
    library.basket.extend(marks)
    library.baskets.create("few").extend(marks[: scale * FEW_CLIPS])
    _format_1(folder / "old", scale)


def long_video(folder):
    return folder / "videos" / "all night.mp4"


def working_copy(library, folder):
    subprocess.run(["cp", "-R", library, folder], check=True)  # unlike shutil, it keeps columns of zeros sparse
    return folder


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments)], check=True)


def _join_first_videos(writer, count):
    catalogue, rows = writer.catalogue, np.arange(count * HOUR)
    shift = rows - writer.read(TIME, rows)
    writer.overwrite(rows, {TIME.name: rows.astype(np.float64), SHOT.name: writer.read(SHOT, rows) + shift[:, None]})
    catalogue.change("DELETE FROM files WHERE video BETWEEN 2 AND ?", count)
    catalogue.change("DELETE FROM videos WHERE id BETWEEN 2 AND ?", count)
    catalogue.change("UPDATE videos SET key_frames = ?1, duration = ?1 WHERE id = 1", len(rows))


def _format_1(folder, scale):
    """The tests' library, grown by offline videos with lines and marks. Most of their columns are zeros."""
    shutil.unpack_archive(FORMAT_1, folder)
    with closing(sqlite3.connect(folder / "library" / "catalogue.sqlite")) as catalogue, catalogue:
        ((first,),) = catalogue.execute("SELECT rows FROM columns WHERE name = 'time'")
        for number in range(scale * HOURS):
            video = catalogue.execute(
                "INSERT INTO videos VALUES (NULL, randomblob(32), NULL, ?1, ?2, ?1, 30, 1, NULL, 1)",
                (HOUR, first + number * HOUR),
            ).lastrowid
            catalogue.execute(
                "INSERT INTO files VALUES (?, 0, 0, 0, ?, 0, NULL, '[]')", (b"/old/%d.mp4" % video, video)
            )
            lines = [(video, at, at + 1, f"what is said at {at} s of {video}") for at in range(0, HOUR, LINE_SECONDS)]
            catalogue.executemany("INSERT INTO lines VALUES (NULL, ?, 'speech', NULL, ?, ?, ?)", lines)
            catalogue.executemany("INSERT INTO marks VALUES ('basket', ?, ?2, ?2, ?3)", [one[:3] for one in lines[:3]])
        catalogue.execute(
            "INSERT INTO words (rowid, own, next, both)"
            " SELECT id, text, text, text || ' ' || text FROM lines WHERE id NOT IN (SELECT rowid FROM words)"
        )
        rows = first + scale * HOURS * HOUR
        for name, file in catalogue.execute(
            "SELECT name, file FROM columns WHERE name != 'thumbnail_bytes'"
        ).fetchall():
            path = folder / "library" / "columns" / file
            if name == "time":
                np.append(np.fromfile(path), np.arange(rows - first) % HOUR).tofile(path)
            elif name == "thumbnail":
                np.resize(np.fromfile(path, np.int64), 2 * rows).tofile(path)
            else:
                os.truncate(path, path.stat().st_size // first * rows)
        catalogue.execute("UPDATE columns SET rows = ? WHERE name != 'thumbnail_bytes'", (rows,))
