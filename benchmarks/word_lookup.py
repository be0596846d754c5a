"""How long a word lookup takes with a million lines: from a cold shell, and for each keystroke in a running program.

    python -m benchmarks.word_lookup SOURCE_LIBRARY FOLDER [--lines N]

FOLDER becomes a synthetic library, unless it is there already. Its lines have ten words each, drawn by Zipf's law
from 50,000 made-up words, so the commonest is in six of ten lines. A fifth of the lines are on screen.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks import synthetic
from shotfind.engine import Library, Line
from shotfind.engine.indexing.word_forms import forms_of
from shotfind.engine.store.words import lines
from shotfind.engine.store.writer import writing

VIDEOS, WORDS_A_LINE, VOCABULARY, RUNS = 1000, 10, 50_000, 5


def vocabulary():
    """By rank. Common words are short."""
    random, letters = np.random.default_rng(0), list("etaoinshrdlcumwfgypb")
    made = ("".join(random.choice(letters, min(3 + int(np.log10(rank + 1) * 1.3), 9))) for rank in range(VOCABULARY))
    return list(dict.fromkeys(made))


def build(source, folder, count):
    """There are as many key-frames as lines, a second apart."""
    synthetic.build(source, folder, count, VIDEOS, lxtube=False)
    with writing(folder) as writer:
        add_lines(writer.catalogue, seconds_apart=1)


def add_lines(catalogue, seconds_apart):
    """All through every video."""
    words, random = np.array(vocabulary(), object), np.random.default_rng(1)
    chances = 1 / np.arange(1, len(words) + 1)
    times = [(6 * place, place / WORDS_A_LINE) for place in range(WORDS_A_LINE)]
    for video, seconds in catalogue.query("SELECT id, key_frames FROM videos"):
        drawn = random.choice(words, (seconds // seconds_apart, WORDS_A_LINE), p=chances / chances.sum())
        said, written = [], []
        for number, text in enumerate(map(" ".join, drawn)):
            start = number * seconds_apart
            if number % 5:
                timed = tuple((place, start + offset) for place, offset in times)
                said.append(Line(start, start + 1, f"{text}.", "speech", timed))
            else:
                written.append(Line(start, start + 4, text, "screen", box=(0.1, 0.1, 0.9, 0.2)))
        lines.replace_lines(catalogue, video, "speech", [said])
        lines.replace_lines(catalogue, video, "screen", [written])
    lines.add_word_forms(catalogue, forms_of(lines.words_without_forms(catalogue)))


def lookups():
    words = vocabulary()
    return {
        "a rare word": ["--said", words[20_000]],
        "the commonest word": ["--said", words[0]],
        "two common words": ["--said", " ".join(words[:2])],
        "five common words": ["--said", " ".join(words[:5])],
        "a common and a rare word": ["--said", f"{words[0]} {words[20_000]}"],
        "no such word": ["--said", "zzzzzz"],
        "written, misspelt": ["--written", words[5000][:-1] + "z"],
        "quoted, the commonest": [f'"{words[0]}"'],
        "quoted, a prefix": [f'"{words[0]} {words[1][:2]}'],
        "the commonest, in the last folder": ["--said", words[0], "--in", f"/synthetic/000/{VIDEOS - 1:06}.mp4"],
    }


def cold(folder, arguments):
    """The median seconds of wall and of CPU time."""
    command, runs = [sys.executable, "-m", "shotfind.tui", "search", "--library", folder, *arguments], []
    for _ in range(RUNS):
        wall, cpu = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode > 1:
            sys.exit(done.stderr)
        runs.append((time.monotonic() - wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu))
    wall, cpu = (round(statistics.median(column), 3) for column in zip(*runs, strict=True))
    return {"wall_s": wall, "cpu_s": cpu, "hits": len(done.stdout.splitlines())}


def keystrokes(folder):
    """Milliseconds of CPU time to count the matches, as some words are typed."""
    library, words, spent = Library(folder), vocabulary(), []
    library.summary()
    for text in (" ".join(words[:3]), f"{words[300]} {words[0]} {words[5000]}"):
        for length in range(1, len(text) + 1):
            started = time.process_time()
            library.count(f'"{text[:length]}')
            spent.append(1000 * (time.process_time() - started))
    return {"median_ms": round(statistics.median(spent)), "worst_ms": round(max(spent))}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lines", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if not arguments.folder.exists():
        build(arguments.source, arguments.folder.resolve(), arguments.lines)
    for name, words in lookups().items():
        print(json.dumps({"lookup": name} | cold(arguments.folder, words)), flush=True)
    print(json.dumps({"lookup": "counts while typing"} | keystrokes(arguments.folder)))


if __name__ == "__main__":
    main()
