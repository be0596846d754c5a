"""Whether every export of one basket holds the same frames, read back by other programs: python -m benchmarks.handover

Needs ffmpeg, mpv and melt. The videos are generated: each frame shows its own number, and each file has a timecode.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import opentimelineio as otio
from PIL import Image

from shotfind.engine import Clip, ExportFormat, export_clips
from tests.counters import counter, number_in

WIDTH, HEIGHT = 144, 64
FRAMES = 170  # in each of three files, which together use nearly all the numbers that a picture can show
# Each rate's first timecodes. At 29.97, the second file runs through a minute that drops two numbers.
RATES = {
    "23.976": (Fraction(24000, 1001), ["01:00:00:00", "14:59:57:11", None]),
    "25": (Fraction(25), ["10:00:00:00", "09:59:58:24", None]),
    "29.97 drop-frame": (Fraction(30000, 1001), ["01:09:58;00", "17:00:57;13", None]),
    "29.97 non-drop": (Fraction(30000, 1001), ["01:09:58:00", "17:00:57:13", None]),
    "59.94 drop-frame": (Fraction(60000, 1001), ["01:09:58;30", "17:00:58;45", None]),
    "60": (Fraction(60), ["01:00:00:00", "23:10:58:59", None]),
}
NAMES = ["interview day 1.mov", "interview day 2.mp4", "é & co.mkv"]  # the first two would get one reel's name
ADAPTERS: dict[ExportFormat, str] = {"otio": "otio_json", "fcp-xml": "fcp_xml", "cmx3600": "cmx_3600"}


class Basket(NamedTuple):
    clips: list[Clip]
    frames: list[int]  # the numbers that it should show, in order


class Cut(NamedTuple):
    video: Path
    first: int  # in frames since midnight
    length: int


def sources(folder: Path, rate: Fraction, timecodes: list[str | None]) -> list[Path]:
    def tagged(timecode: str | None) -> Callable:
        return lambda stream: stream.container.metadata.update({"timecode": timecode} if timecode else {})

    return [
        counter(folder / name, FRAMES, rate, (WIDTH, HEIGHT), first, prepare=tagged(timecode))
        for name, timecode, first in zip(NAMES, timecodes, count(0, FRAMES))
    ]


def basket(videos: list[Path], rate: Fraction, size: int, handles: float, seed: int) -> Basket:
    """The files' two ends, one frame, a repeat, and clips at random. Half start and end inside a frame."""
    random = Random(seed)
    cuts = [(0, 0, 4), (1, FRAMES - 5, FRAMES), (2, 35, 36), (0, 0, 4)]
    while len(cuts) < size:
        first = random.randrange(FRAMES - 20)
        cuts.append((len(cuts) % len(videos), first, first + random.randint(2, 20)))
    clips, frames, handle = [], [], round(handles * rate)
    for number, (video, first, stop) in enumerate(cuts):
        inside = 0.4 * (number % 2)
        start, end = round((first + inside) / rate, 3), round((stop - inside) / rate, 3)
        clips.append(Clip(videos[video], start, end, start, f"<b>take</b> {number}\n002  AX V C"))
        frames += [video * FRAMES + n for n in range(max(first - handle, 0), min(stop + handle, FRAMES))]
    return Basket(clips, frames)


def shown_by_mpv(path: Path) -> list[int]:
    shown = Path(mkdtemp(dir=path.parent))
    _run("mpv", "--no-config", "--ao=null", "--untimed", "--vo=image", f"--vo-image-outdir={shown}", path)
    return [number_in(np.array(Image.open(file))) for file in sorted(shown.iterdir())]


def decoded_by_ffmpeg(path: Path) -> list[int]:
    raw = _run("ffmpeg", "-i", path, "-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    return [number_in(picture) for picture in np.frombuffer(raw, np.uint8).reshape(-1, HEIGHT, WIDTH, 3)]


def read_by_otio(path: Path, format: ExportFormat, rate: Fraction) -> Iterator[Cut]:
    options = {"rate": float(rate)} if format == "cmx3600" else {}
    track = otio.adapters.read_from_file(str(path), ADAPTERS[format], **options).video_tracks()[0]
    for clip in track:  # a gap would have no file
        video, used = Path(url2pathname(urlparse(clip.media_reference.target_url).path)), clip.source_range
        yield Cut(video, used.start_time.to_frames(float(rate)), used.duration.to_frames(float(rate)))


def first_frame(timecode: str | None, rate: Fraction) -> int:
    return otio.opentime.from_timecode(timecode, float(rate)).to_frames() if timecode else 0


def rendered_by_melt(cuts: list[Cut], rate: Fraction, folder: Path) -> list[int]:
    """Conform as an editor would: find each cut in its file by the timecode that ffprobe reads there."""
    folder, arguments = Path(mkdtemp(dir=folder)), []
    starts = {video: first_frame(_timecode(video), rate) for video in {cut.video for cut in cuts}}
    for video, first, length in cuts:
        arguments += [video, f"in={first - starts[video]}", f"out={first - starts[video] + length - 1}"]
    profile = {"width": WIDTH, "height": HEIGHT, "frame_rate_num": rate.numerator, "frame_rate_den": rate.denominator}
    profile |= {"display_aspect_num": WIDTH, "display_aspect_den": HEIGHT, "progressive": 1}
    profile |= {"sample_aspect_num": 1, "sample_aspect_den": 1, "colorspace": 601, "description": "handover"}
    (folder / "profile").write_text("".join(f"{name}={value}\n" for name, value in profile.items()))
    consumer = f"avformat:{folder}/conformed.nut", "vcodec=rawvideo", "an=1", "real_time=-1"
    _run("melt", "-silent", "-profile", folder / "profile", *arguments, "-consumer", *consumer)
    return decoded_by_ffmpeg(folder / "conformed.nut")


def _timecode(video: Path) -> str | None:
    tags = json.loads(_run("ffprobe", "-of", "json", "-show_entries", "stream_tags=timecode", video))
    return next((stream["tags"]["timecode"] for stream in tags["streams"] if stream.get("tags")), None)


def _run(*command: str | Path) -> bytes:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=300, check=True).stdout


def read_back(clips: list[Clip], rate: Fraction, handles: float, folder: Path) -> Iterator[tuple[str, list[int]]]:
    def export(format: ExportFormat, to: str = "") -> list[Path]:
        return export_clips(clips, format, Path(mkdtemp(dir=folder), to), name="Reel", handles=handles)

    for ending in (".mp4", ".mov", ".mkv"):
        yield f"{ending} by ffmpeg", decoded_by_ffmpeg(*export("joined", f"reel{ending}"))
    yield "playlist by mpv", shown_by_mpv(*export("mpv"))
    for format in ADAPTERS:
        cuts = list(read_by_otio(*export(format), format, rate))
        yield f"{format} by OTIO and melt", rendered_by_melt(cuts, rate, folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    arguments, failures = parser.parse_args(), 0
    for label, (rate, timecodes) in RATES.items():
        with TemporaryDirectory() as folder:
            videos = sources(Path(folder), rate, timecodes)
            for handles in (0, 0.25):
                clips, expected = basket(videos, rate, arguments.clips, handles, arguments.seed)
                for reader, frames in read_back(clips, rate, handles, Path(folder)):
                    verdict = "the same" if frames == expected else f"DIFFERENT from the {len(expected)} expected"
                    print(f"{label:17} handles {handles:4} s  {reader:26} {len(frames)} frames, {verdict}", flush=True)
                    failures += frames != expected
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
