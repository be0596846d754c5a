"""What subtitles say, from inside a video or from a file beside it."""

import html
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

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
WORD_TIME = re.compile(r"<[\d:]+\.\d+>")  # in WebVTT; pysubs2 takes two on a line for the start of a cue
CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\ufeff]")  # a terminal's colour codes go whole


def embedded_lines(path: str | Path) -> list[Line]:
    """The lines of every text subtitle stream, in order of time."""
    with open_video(path) as container:
        streams: list[Stream] = [
            stream
            for stream in container.streams.subtitles
            if stream.codec_context and stream.codec_context.name in TEXT_CODECS
        ]
        return _lines(_stream_events(container, streams), "embedded") if streams else []


def sidecar_lines(path: str | Path) -> list[Line]:
    """The lines of an SRT, WebVTT, ASS or SSA file, in order of time."""
    text = WORD_TIME.sub("", "\n".join(_read_text(Path(path)).splitlines()))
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


def _stream_events(container: InputContainer, streams: list[Stream]) -> Iterator[pysubs2.SSAEvent]:
    """FFmpeg decodes every text format to ASS. What comes before any damage is kept."""
    origin = clock_origin(container)
    for stream in container.streams:
        if stream not in streams:
            stream.discard = Discard.all  # MP4 then skips over the pictures instead of reading them
    with passing_over_damage():
        for packet in container.demux(streams):
            if packet.pts is None:
                continue
            start = float(packet.pts * packet.time_base) - origin
            end = start + float((packet.duration or 0) * packet.time_base)
            with passing_over_damage():
                for subtitle in packet.decode():
                    if isinstance(subtitle, AssSubtitle):
                        text = subtitle.ass.decode(errors="replace").split(",", 8)[-1]
                        yield pysubs2.SSAEvent(round(start * 1000), round(end * 1000), text)


def _lines(events: Iterable[pysubs2.SSAEvent], source: Source) -> list[Line]:
    """Without markup, comments and drawings, or the copies that layered styles make."""
    lines = {
        Line(max(event.start, 0) / 1000, max(event.start, event.end) / 1000, text, source)
        for event in events
        if event.end >= 0 and not event.is_comment and not event.is_drawing
        if (text := " ".join(CONTROLS.sub(" ", html.unescape(event.plaintext)).split()))
    }
    return sorted(lines, key=lambda line: (line.start, line.end, line.text))
