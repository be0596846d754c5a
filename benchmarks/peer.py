"""Indexing, cold search and recall beside framesieve, in one run.

    python benchmarks/peer.py FILMS WORK --framesieve PYTHON [--sizes own 720p 1080p]

PYTHON is an interpreter that has framesieve, which needs the ffmpeg command. Both tools must have their models cached.
WORK keeps copies of the films at each size. The queries for recall are the model-labelled ones in present_things.jsonl.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import framesieve_side
from text_recall import rank_of, recall

from shotfind.engine import Library

SIZES = {"own": None, "720p": ("1280:720", "4M"), "1080p": ("1920:1080", "8M")}
SHOTFIND = Path(sys.executable).with_name("shotfind")
QUERY = "a rabbit under a tree"


def copy_at_size(film, size, path):
    """Grain is added to a film that is scaled up, to give the decoder a real bit rate."""
    if SIZES[size] is None:
        shutil.copyfile(film, path)
        return
    frame, rate = SIZES[size]
    encoding = ["-c:v", "libx264", "-preset", "veryfast", "-b:v", rate, "-c:a", "copy", "-f", "mp4"]
    filters, draft = f"scale={frame},setsar=1,noise=c0s=3:c0f=t", path.with_suffix(".draft")
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", film, "-vf", filters, *encoding, draft], check=True)
    draft.rename(path)


def seconds(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def median_seconds(command, runs):
    return statistics.median(seconds(subprocess.run, command, check=True, capture_output=True) for _ in range(runs))


def stage_starts(films, library):
    """Seconds from the command's start to each of its stages, and to its end."""
    shutil.rmtree(library, ignore_errors=True)
    started, stages = time.perf_counter(), {}
    command = [SHOTFIND, "index", *films, "--library", library, "--progress-json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        for line in run.stdout:
            stages.setdefault(json.loads(line)["stage"], time.perf_counter() - started)
    assert run.returncode == 0
    return stages | {"end": time.perf_counter() - started}


def speeds(films, library, python):
    ours = stage_starts(films, library)
    theirs = seconds(framesieve_side.index, python, films)
    our_search = median_seconds([SHOTFIND, "search", QUERY, "--library", library], 5)
    their_search = median_seconds(framesieve_side.search_command(python, films[0], QUERY), 3)
    figures = {
        "index_s": ours["end"],
        "framesieve_index_s": theirs,
        "index_ratio": theirs / ours["end"],
        "sketchable_s": ours["model"],
        "every_shot_answers_text_s": ours["refine"],
        "every_shot_ratio": theirs / ours["refine"],
        "search_s": our_search,
        "framesieve_search_s": their_search,
        "search_ratio": their_search / our_search,
    }
    return {name: round(value, 2) for name, value in figures.items()}


def recalls(films, library, python):
    """The rank of the labelled frame's scene. framesieve's frames are grouped into shotfind's scenes for this."""
    videos = {film.name: library.video(film) for film in films}

    def scene(path, time):
        video = videos[Path(path).name]
        return Path(path).name, int(video.cuts[: video.times.searchsorted(time + 1e-3)].sum())

    labels = list(map(json.loads, Path(__file__).with_name("present_things.jsonl").read_text().splitlines()))
    texts, wanted = [label["text"] for label in labels], [scene(label["video"], label["time"]) for label in labels]
    found = {
        "shotfind": [[(hit.video, hit.time) for hit in library.search(text, 10)] for text in texts],
        "framesieve": framesieve_side.best_frames(python, films, texts),
    }
    return {
        tool: recall(
            [
                rank_of(dict.fromkeys(scene(*frame) for frame in frames), right.__eq__)
                for frames, right in zip(rankings, wanted, strict=True)
            ]
        )
        for tool, rankings in found.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("films", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--framesieve", required=True, metavar="PYTHON")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    arguments = parser.parse_args()
    for size in arguments.sizes:
        folder = arguments.work.absolute() / size
        folder.mkdir(parents=True, exist_ok=True)
        films = [folder / film.name for film in sorted(arguments.films.glob("*.mp4"))]
        for film in films:
            if not film.exists():
                copy_at_size(arguments.films / film.name, size, film)
        library = folder.with_suffix(".library")
        print(json.dumps({"size": size} | speeds(films, library, arguments.framesieve)), flush=True)
        print(json.dumps({"size": size} | recalls(films, Library(library), arguments.framesieve)), flush=True)
