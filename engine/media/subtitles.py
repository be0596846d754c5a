"""What subtitles say, from inside a video or from a file beside it."""

import html
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import chardet
import pysubs2
from av.container import InputContainer
from av.stream import Discard, Stream
from av.subtitles.subtitle import AssSubtitle

from shotfind.engine.errors import ShotfindError
from shotfind.engine.line import Line, Source
from shotfind.engine.media.video.container import clock_origin, open_video, passing_over_damage

MAX_BYTES = 16_000_000
TEXT_CODECS = {"mov_text", "subrip", "srt", "ass", "ssa", "webvtt", "text"}
WORD_TIME = re.compile(r"<(?:(\d{1,4}):)?(\d\d?):(\d\d?\.\d{1,9})>")  # in WebVTT
# pysubs2 takes two word times on a line for the start of a cue, so they pass through it as seconds between these.
KEPT_TIME = re.compile("\ufdd0([0-9]+\\.[0-9]+)\ufdd1")
ROLLING_SHARE = 0.3  # of the cues; if so many begin with what the last one ended on, the captions scroll
NO_GAP = 0.25  # seconds
CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\ufeff]")  # a terminal's colour codes go whole


class _Cue(NamedTuple):
    start: float
    end: float
    rows: tuple[str, ...]  # as they are shown
    word_times: tuple[tuple[int, float], ...]  # as in `Line`, for the rows joined by spaces


def embedded_lines(path: str | Path) -> list[Line]:
    """The lines of every text subtitle stream, in order of time."""
    with open_video(path) as container:
        streams: list[Stream] = [
            stream
            for stream in container.streams.subtitles
            if stream.codec_context and stream.codec_context.name in TEXT_CODECS
        ]
        tracks: dict[int, list[pysubs2.SSAEvent]] = {}
        for stream, event in _stream_events(container, streams) if streams else ():
            tracks.setdefault(stream, []).append(event)
    return sorted({line for events in tracks.values() for line in _lines(events, "embedded")}, key=_order)


def sidecar_lines(path: str | Path) -> list[Line]:
    """The lines of an SRT, WebVTT, ASS or SSA file, in order of time."""
    text = WORD_TIME.sub(_kept_time, "\n".join(_read_text(Path(path)).splitlines()))
    if not text.strip():
        return []
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not used
            events = pysubs2.SSAFile.from_string(text)
    except (pysubs2.Pysubs2Error, ValueError, LookupError, TypeError) as error:
        raise ShotfindError(f"{path} holds no readable subtitles: save it as SRT, WebVTT or ASS") from error
    if events.format == "vtt":
        for event in events:  # pysubs2 runs on into the notes and the cue name that follow a blank line
            event.text = event.text.partition(r"\N\N")[0]
    return _lines(events, "sidecar")


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ShotfindError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise ShotfindError(f"{path} is too large for subtitles: the limit is {MAX_BYTES // 10**6} MB")
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, prefer_superset=True)["encoding"]
    if encoding is None:
        raise ShotfindError(f"{path} is not text: save it as UTF-8")
    return data.decode(encoding, errors="replace")


def _stream_events(container: InputContainer, streams: list[Stream]) -> Iterator[tuple[int, pysubs2.SSAEvent]]:
    """Each with its stream's index. FFmpeg decodes every text format to ASS. What comes before any damage is kept."""
    origin = clock_origin(container)
    for stream in container.streams:
        if stream not in streams:
            stream.discard = Discard.all  # MP4 then skips over the pictures instead of reading them
    with passing_over_damage():
        for packet in container.demux(tuple(streams)):
            if packet.pts is None:
                continue
            start = float(packet.pts * packet.time_base) - origin
            end = start + float((packet.duration or 0) * packet.time_base)
            with passing_over_damage():
                for subtitle in packet.decode():
                    if isinstance(subtitle, AssSubtitle):
                        text = subtitle.ass.decode(errors="replace").split(",", 8)[-1]
                        yield packet.stream_index, pysubs2.SSAEvent(round(start * 1000), round(end * 1000), text)


def _kept_time(match: re.Match[str]) -> str:
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return f"\ufdd0{3600 * hours + 60 * minutes + seconds:.3f}\ufdd1"


def _lines(events: Iterable[pysubs2.SSAEvent], source: Source) -> list[Line]:
    """One track's, without markup, comments and drawings, or the copies that layered styles and scrolling make."""
    shown = (event for event in events if event.end >= 0 and not event.is_comment and not event.is_drawing)
    cues = sorted({cue for cue in map(_cue, shown) if cue.rows})
    repeats = [0, *(_repeated(*pair) for pair in pairwise(cues))]
    scrolls = sum(map(bool, repeats)) >= max(2, ROLLING_SHARE * len(cues))
    lines: list[Line] = []
    for cue, repeated in zip(cues, repeats, strict=False):
        text, skipped = " ".join(cue.rows), repeated + 1 if scrolls and repeated else 0
        times = tuple((position - skipped, time) for position, time in cue.word_times if position >= skipped)
        line = Line(cue.start, cue.end, text[skipped:], source, times)
        if not line.text:
            lines[-1] = replace(lines[-1], end=max(cue.end, lines[-1].end))
        elif skipped and "\n".join(cue.rows)[repeated] == " ":  # the last row has grown by some words
            lines[-1] = lines[-1].followed_by(line)
        else:
            lines.append(line)
    return sorted(set(lines), key=_order)


def _cue(event: pysubs2.SSAEvent) -> _Cue:
    text, times = "", dict[int, float]()
    for number, piece in enumerate(KEPT_TIME.split(html.unescape(event.plaintext))):
        if number % 2:
            times[len(text)] = float(piece)
        else:
            rows = (CONTROLS.sub(" ", row) for row in piece.split("\n"))
            text = re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", text + "\n".join(rows)).lstrip()
    text = text.rstrip()
    word_times = {position + text[position].isspace(): time for position, time in times.items() if position < len(text)}
    start, end = max(event.start, 0) / 1000, max(event.start, event.end) / 1000
    return _Cue(start, end, tuple(text.split("\n")) if text else (), tuple(word_times.items()))


def _repeated(last: _Cue, cue: _Cue) -> int:
    """How many characters at the start of a cue are the rows that the last one ended on."""
    if cue.start - last.end > NO_GAP:
        return 0
    endings = (" ".join(last.rows[first:]) for first in range(len(last.rows)))
    return next((len(ending) for ending in endings if f"{' '.join(cue.rows)} ".startswith(f"{ending} ")), 0)


def _order(line: Line) -> tuple[float, float, str]:
    return line.start, line.end, line.text
