"""How many spoken words are found, how well they are timed, and how fast.

    python benchmarks/speech.py SENTENCES [--speechless VIDEO] [--speech-model SIZE]

SENTENCES holds sound files and words.csv (file, start, end, word). They are joined into one film, with a pause after
each. A word is found if a search for it has a hit inside its own sentence. Times include loading the model.
"""

import argparse
import csv
import json
import math
import resource
import tempfile
import time
from pathlib import Path

import av
import numpy as np

from shotfind.engine import IndexOptions, Library, Query, Step
from shotfind.engine.media.sound import SPEECH_RATE
from shotfind.engine.models.whisper import speech_model

LONG_WORD = 6
PAUSE = 0.5  # seconds


def write_talk(files, path):
    """Returns when each file begins and ends in the film, by name."""
    from faster_whisper import decode_audio

    sounds = [np.pad(decode_audio(str(file)), (0, round(PAUSE * SPEECH_RATE))) for file in files]
    ends = np.cumsum([len(sound) for sound in sounds]) / SPEECH_RATE
    with av.open(path, "w") as film:
        pictures = film.add_stream("libx264", rate=1, width=64, height=48)
        voice = film.add_stream("flac", SPEECH_RATE, layout="mono")
        for _ in range(math.ceil(ends[-1])):
            film.mux(pictures.encode(av.VideoFrame.from_ndarray(np.full((48, 64, 3), 128, np.uint8))))
        frame = av.AudioFrame.from_ndarray(np.concatenate(sounds)[None], "flt", "mono")
        frame.sample_rate, frame.pts = SPEECH_RATE, 0
        film.mux([*pictures.encode(), *voice.encode(frame), *voice.encode()])
    return {file.name: span for file, span in zip(files, zip([0, *ends], ends, strict=False), strict=True)}


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def transcribed(video, folder, size):
    """The library, and what adding speech to it has cost."""
    library = Library(folder)
    library.index(video, IndexOptions(model="resnet18", segmentation="codec", interval=60, device="cpu"))
    wall, cpu = time.monotonic(), cpu_seconds()
    library.index(options=IndexOptions(speech=True, speech_model=size, device="cpu"))
    wall, cpu, footage = time.monotonic() - wall, cpu_seconds() - cpu, library.summary().seconds
    lines = sum(line.source == "speech" for line in library.video(video).lines())
    cost = {"footage_s": footage, "wall_s": wall, "cpu_s": cpu, "times_real_time": footage / wall, "lines": lines}
    return library, {name: round(value, 1) for name, value in cost.items()}


def accuracy(library, words, spans):
    errors = []
    for word in words:
        first, last = spans[word["file"]]
        said = first + float(word["start"])
        hits = library.search(Query((Step(said=word["word"]),)), 100)
        errors += sorted(abs(hit.time - said) for hit in hits if first - PAUSE <= hit.time <= last)[:1]
    median, worst_tenth = np.percentile(errors, [50, 90]).round(3).tolist()
    found = round(len(errors) / len(words), 3)
    return {"words": len(words), "found": found, "median_error_s": median, "p90_error_s": worst_tenth}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--speechless", type=Path, help="a film that should give no line")
    parser.add_argument("--speech-model")
    arguments = parser.parse_args()
    with (arguments.sentences / "words.csv").open(newline="") as file:
        words = list(csv.DictReader(file))
    speech_model(arguments.speech_model).converted()  # which happens once, and is not timed
    with tempfile.TemporaryDirectory() as scratch:
        talk = Path(scratch, "talk.mkv")
        spans = write_talk([arguments.sentences / name for name in sorted({word["file"] for word in words})], talk)
        library, cost = transcribed(talk, Path(scratch, "talk"), arguments.speech_model)
        long_words = [word for word in words if sum(map(str.isalpha, word["word"])) >= LONG_WORD]
        print(json.dumps(accuracy(library, long_words, spans) | cost), flush=True)
        if arguments.speechless:
            _, cost = transcribed(arguments.speechless, Path(scratch, "speechless"), arguments.speech_model)
            print(json.dumps({"speechless": arguments.speechless.name} | cost))


if __name__ == "__main__":
    main()
