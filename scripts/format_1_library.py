"""Writes tests/store/format_1.zip: a small library and a query file, with what the release of that format found in it.

It ran once, with commit bddd438 installed and the right to create /archive. The tests keep its result for good.
"""

import json
import shutil
import subprocess
from contextlib import suppress
from datetime import date
from pathlib import Path

from shotfind.engine import Centroid, Filters, Frame, IndexOptions, Library, Mark, Query, Step, write_query

ROOT = Path("/archive")
VIDEOS = ROOT / "videos"


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def film(name, *patterns, sound=()):
    """Two seconds of each of FFmpeg's generated patterns."""
    shots = "".join(f"{pattern}=s=96x54:r=5,trim=duration=2,setsar=1[{n}p];" for n, pattern in enumerate(patterns))
    joined = "".join(f"[{n}p]" for n in range(len(patterns))) + f"concat=n={len(patterns)}[out0]"
    ffmpeg("-f", "lavfi", "-i", shots + joined, *sound, "-pix_fmt", "yuv420p", VIDEOS / name)
    return VIDEOS / name


def stop_before_the_model(progress):
    if progress.stage == "model":
        raise KeyboardInterrupt


def main():
    VIDEOS.mkdir(parents=True)
    library = Library(ROOT / "library")
    talk = film("talk.mp4", "testsrc2", "smptebars", sound=("-i", "tests/models/spoken.ogg", "-b:a", "24k"))
    (VIDEOS / "talk.srt").write_text("1\n00:00:02,000 --> 00:00:03,500\nTwo lanterns, please\n")
    gone, retitled = film("gone.mp4", "mandelbrot"), film("retitled.mp4", "rgbtestsrc", "yuvtestsrc", "pal75bars")
    library.index(VIDEOS, IndexOptions(model="resnet18", speech=True))
    for mark in (Mark(talk, 2, 2, 3.5), Mark(gone, 1, 0, 2), Mark(retitled, 3, 2, 4)):
        library.basket.add(mark)
    library.seen.add(Mark(talk, 0, 0, 2))

    gone.unlink()
    ffmpeg("-i", retitled, "-c", "copy", "-metadata", "title=New", ROOT / "new.mp4")
    (ROOT / "new.mp4").replace(retitled)
    library.index()
    film("waiting.mp4", "sierpinski")
    with suppress(KeyboardInterrupt):
        library.index(on_progress=stop_before_the_model)

    step = Step(centroids=(Centroid(0.1, 0.5, (200, 200, 200)),), edges=(((0.3, 0), (0.3, 1)),), image=Frame(talk, 3))
    query = Query((step,), filters=Filters(inside=(str(VIDEOS),), recorded_from=date(2000, 1, 1)))
    write_query(query, ROOT / "query.json")
    hits = [[hit.video.name, hit.time, hit.start, hit.end, hit.score] for hit in library.search(query)]
    (ROOT / "hits.json").write_text(json.dumps(hits))
    (ROOT / "library" / "writer.txt").unlink()
    shutil.make_archive("tests/store/format_1", "zip", ROOT)
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
