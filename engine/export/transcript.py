"""A video's lines as text, SRT, WebVTT or JSON."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Literal

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip, clock
from shotfind.engine.line import Line

TranscriptFormat = Literal["text", "srt", "vtt", "json"]
MAX_WORDS = 300  # characters
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_JOINER = "\u2060"  # invisible. SRT has no escapes, and this keeps a player from taking text for a tag.
_LABELS = {"screen": "[on screen] ", "chapter": "[chapter] ", "title": "[title] "}


def format_transcript(lines: Iterable[Line], format: TranscriptFormat = "text") -> str:
    """JSON is one object a line. WebVTT and JSON keep each word's time."""
    if format not in _WRITERS:
        raise ShotfindError(f"there is no transcript format {format!r}: use {', '.join(_WRITERS)}")
    return "".join(_WRITERS[format](lines))


def subtitle_track(lines: Sequence[Line]) -> list[Line]:
    """What a player should show: one source of what is said, since two would overlap, or else the text on screen."""
    tracks = ([line for line in lines if line.source == one] for one in ("speech", "sidecar", "embedded", "screen"))
    return next(filter(None, tracks), [])


def with_words(clip: Clip, lines: Sequence[Line]) -> Clip:
    """A clip that has no words gets the first of those that a player would show during it."""
    during = [line for line in lines if line.start < clip.end and line.end > clip.start]
    words = " ".join(line.text for line in subtitle_track(during))
    return replace(clip, words=clip.words or (words if len(words) <= MAX_WORDS else words[:MAX_WORDS] + "…"))


def _text(lines: Iterable[Line]) -> Iterator[str]:
    for line in lines:
        yield f"{_timestamp(line.start)[:-4]}  {_label(line)}{_plain(line.text)}\n"


def _srt(lines: Iterable[Line]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        times = f"{_timestamp(line.start)} --> {_timestamp(line.end)}".replace(".", ",")
        text = re.sub(r"<|\{|\\|--(?=>)|&(?=#?\w+;)|:(?=\d\d[.,])", rf"\g<0>{_JOINER}", _plain(line.text))
        yield f"{number}\n{times}\n{_label(line)}{text}\n\n"


def _vtt(lines: Iterable[Line]) -> Iterator[str]:
    yield "WEBVTT\n\n"
    for line in lines:
        stamps, latest = {0: ""}, line.start
        for position, time in line.word_times:
            if position and latest < time < line.end:  # WebVTT's times must rise
                stamps[position], latest = f"<{_timestamp(time)}>", time
        pieces = pairwise([*stamps, len(line.text)])
        text = "".join(stamps[start] + html.escape(_plain(line.text[start:end]), quote=False) for start, end in pieces)
        yield f"{_timestamp(line.start)} --> {_timestamp(line.end)}\n{_label(line)}{text}\n\n"


def _json(lines: Iterable[Line]) -> Iterator[str]:
    for line in lines:
        yield json.dumps(asdict(line) | {"kind": line.kind}) + "\n"


def _label(line: Line) -> str:
    return _LABELS.get(line.source, "")


def _plain(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def _timestamp(seconds: float) -> str:
    return clock(seconds).zfill(len("00:00:00.000"))


_WRITERS: dict[str, Callable[[Iterable[Line]], Iterator[str]]] = {
    "text": _text,
    "srt": _srt,
    "vtt": _vtt,
    "json": _json,
}
