"""Indexing and cold search beside framesieve, as whole commands, in one run.

    python benchmarks/peer.py FOOTAGE WORK [--framesieve COMMAND] [--heights 360 720 1080]

FOOTAGE is cut into five-minute films of 2 to 8 second shots, which are kept in WORK. Each height gets
another edit. Both tools must have their models cached. framesieve needs the ffmpeg command, and searches
without its second, vision-language model.
"""

import argparse
import json
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from shotfind.engine.media.video.probe import probe

SECONDS, RATE = 300, 25
MEGABITS = {360: 1, 720: 4, 1080: 8}
SHOTFIND = [str(Path(sys.executable).with_name("shotfind"))]
QUERY = "burning candles"


def edit_film(footage, height, path):
    """Footage is scaled up where it is smaller, so grain is added to give the decoder a real bit rate."""
    choose = random.Random(height)
    sources = [found for found in map(probe, sorted(footage.iterdir())) if found.frame_rate > 20 and found.duration > 8]
    size = f"{height * 16 // 9}:{height}"
    shots, total = [], 0
    for source in choose.sample(sources * 2, 2 * len(sources)):
        length = min(choose.randint(2, 8), SECONDS - total)
        start = choose.uniform(0, source.duration - length)
        shots += [(source.path, start, length)] * (length > 0)
        total += length
    inputs = [word for name, start, length in shots for word in ("-threads", 1, "-ss", start, "-t", length, "-i", name)]
    fit = f"fps={RATE},scale={size}:force_original_aspect_ratio=increase,crop={size},setsar=1,format=yuv420p"
    graph = "".join(f"[{n}:v]{fit}[s{n}];" for n in range(len(shots))) + "".join(f"[s{n}]" for n in range(len(shots)))
    graph += f"concat=n={len(shots)},noise=c0s=3:c0f=t"
    encoding = ["-c:v", "libx264", "-preset", "veryfast", "-b:v", f"{MEGABITS[height]}M", "-r", RATE]
    draft = path.with_suffix(".draft.mp4")
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, [*inputs, "-lavfi", graph, *encoding, draft])], check=True)
    draft.rename(path)


def timed(*command):
    started = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    return time.perf_counter() - started


def timed_index(film, library):
    """Seconds until the film can be sketched for, and until the command ends."""
    shutil.rmtree(library, ignore_errors=True)
    started, sketchable = time.perf_counter(), None
    command = [*SHOTFIND, "index", film, "--library", library, "--progress-json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        for line in run.stdout:
            if sketchable is None and json.loads(line)["stage"] not in ("scan", "decode"):
                sketchable = time.perf_counter() - started
    return sketchable, time.perf_counter() - started


def compare(film, framesieve):
    library = film.with_suffix(".library")
    sketchable, ours = timed_index(film, library)
    theirs = timed(*framesieve, "index", film, "--force")
    our_search = statistics.median(timed(*SHOTFIND, "search", QUERY, "--library", library) for _ in range(5))
    their_search = statistics.median(timed(*framesieve, "search", film, QUERY, "--no-refine") for _ in range(3))
    figures = {
        "index_s": ours,
        "framesieve_index_s": theirs,
        "index_ratio": theirs / ours,
        "sketchable_s": sketchable,
        "sketchable_ratio": theirs / sketchable,
        "search_s": our_search,
        "framesieve_search_s": their_search,
        "search_ratio": their_search / our_search,
    }
    return {"film": film.name} | {name: round(value, 2) for name, value in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--framesieve", type=shlex.split, default=["framesieve"])
    parser.add_argument("--heights", type=int, nargs="+", choices=MEGABITS, default=list(MEGABITS))
    arguments = parser.parse_args()
    arguments.work.mkdir(exist_ok=True)
    for height in arguments.heights:
        film = arguments.work / f"edit-{height}p.mp4"
        if not film.exists():
            edit_film(arguments.footage, height, film)
        print(json.dumps(compare(film, arguments.framesieve)), flush=True)
