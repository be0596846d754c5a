"""A video's sound, on a player's clock."""

import heapq
import math
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cache
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Discard, Disposition
from numpy.typing import NDArray

from shotfind.engine.media.video.clock import BROADCAST_FORMATS, MAX_BROADCAST_GAP
from shotfind.engine.media.video.container import clock_origin, format_name, open_video, passing_over_damage
from shotfind.engine.media.video.probe import probe

SPEECH_RATE = 16_000
MAX_SPEECH_SECONDS = 900  # that are held in memory
PAUSE = 0.4  # seconds; long sound is cut in the quietest stretch of this length
PAUSE_SEARCH = 20  # seconds before the time that was asked for
JITTER = 0.03  # seconds; timestamps are often rounded, so a smaller jump is no gap
MAX_OVERLAP = 0.1  # seconds; in a broadcast, a longer step back is a jump of the clock
RUN_UP = 3.0  # seconds; sound is stored some way from its pictures, and seeking goes by those
KNEE = 0.8  # of full scale
CAMERA_FORMATS = frozenset({"mov", "mxf"})
ALTERNATIVES = Disposition.comment | Disposition.dub | Disposition.visual_impaired | Disposition.hearing_impaired

_Piece = tuple[int, NDArray[np.float32]]  # the number of the first sample, and (channels, samples)


class Chunk(NamedTuple):
    start: float  # exactly where the last chunk ended, unless the sound has a gap
    samples: NDArray[np.float32]  # -1 to 1


def speech_between(path: str | Path, start: float, end: float) -> Chunk:
    """16 kHz mono, from the last good pause before `start` to that before `end`. Gaps are filled with silence.

    So spans that are read apart meet exactly, and no word lies across two. A video without sound has no samples.
    An infinite `end` is the end of the sound, if that comes within `MAX_SPEECH_SECONDS`.
    """
    is_seekable = cache(lambda: probe(path).seekable)

    def read(first: float, last: float) -> NDArray[np.float32]:
        samples, count = np.zeros(round((last - first) * SPEECH_RATE), np.float32), 0
        with closing(sound(path, SPEECH_RATE, "mono", first, first > RUN_UP and is_seekable())) as pieces:
            for time, [piece] in pieces:
                at = min(round((time - first) * SPEECH_RATE), len(samples))
                count = min(at + len(piece), len(samples))
                samples[at:count] = piece[: count - at]
                if count == len(samples):
                    break
        return samples[:count]

    def pause_before(time: float) -> float:
        """From a reading of its own, so that the spans on both sides get the very same samples to judge."""
        first, width = max(time - PAUSE_SEARCH, 0), round(PAUSE * SPEECH_RATE)
        energy = np.cumsum(np.square(read(first, time), dtype=np.float64))
        if len(energy) <= width:
            return time
        return first + (int(np.argmin(energy[width:] - energy[:-width])) + width // 2) / SPEECH_RATE

    first = pause_before(start) if start else 0
    return Chunk(first, read(first, pause_before(end) if end < math.inf else first + MAX_SPEECH_SECONDS))


def sound(path: str | Path, rate: int, layout: str, start: float = 0.0, seekable: bool = True) -> Generator[Chunk]:
    """The main track, or all microphones, from `start` on, in pieces of (channels, samples) that never overlap."""
    with open_video(path) as container:
        indexes = [stream.index for stream in _heard_streams(container)]
    tracks = [_track(path, index, rate, layout, start, seekable) for index in indexes]
    pieces = tracks[0] if len(tracks) == 1 else _mixed(tracks)
    yield from (Chunk(position / rate, samples) for position, samples in pieces)


def _heard_streams(container: InputContainer) -> list[AudioStream]:
    """Cameras record each microphone as a mono track. Other languages and commentaries are alternatives."""
    streams = [stream for stream in container.streams.audio if stream.codec_context]
    if not streams:
        return []
    main = max(streams, key=lambda stream: Disposition.default in stream.disposition)

    def is_microphone(stream: AudioStream) -> bool:
        from_camera = format_name(container) in CAMERA_FORMATS or stream.codec_context.name.startswith("pcm_")
        is_alternative = stream.language != main.language or stream.disposition & ALTERNATIVES
        return from_camera and stream.codec_context.channels == 1 and not is_alternative

    return list(filter(is_microphone, streams)) if is_microphone(main) else [main]


def _track(path: str | Path, index: int, rate: int, layout: str, start: float, seekable: bool) -> Iterator[_Piece]:
    """Each track is read through an opening of its own, so that none has to be held while another catches up."""
    with open_video(path) as container:
        if seekable and start > RUN_UP:
            with passing_over_damage():  # then it is read from its beginning
                container.seek(round((clock_origin(container) + start - RUN_UP) * av.time_base))
        for other in container.streams:
            if other.index != index:
                other.discard = Discard.all
        wanted = round(start * rate)
        for position, frame in _positioned(_resampled(_decoded(container, index), rate, layout), container):
            skipped = max(wanted - position, 0)
            if skipped < frame.samples:
                yield position + skipped, np.asarray(frame.to_ndarray()[:, skipped:], np.float32)
                wanted = position + frame.samples


def _mixed(tracks: list[Iterator[_Piece]]) -> Iterator[_Piece]:
    """Added, not averaged: most of a camera's eight tracks are often silent."""
    first, mix = 0, np.zeros((0, 0), np.float32)
    for position, samples in heapq.merge(*tracks, key=lambda piece: piece[0]):
        done, rest = mix[:, : position - first], mix[:, position - first :]
        if done.size:
            yield first, _limited(done)
        first, mix = position, np.zeros((len(samples), max(samples.shape[1], rest.shape[1])), np.float32)
        mix[:, : samples.shape[1]] = samples
        mix[: len(rest), : rest.shape[1]] += rest
    if mix.size:
        yield first, _limited(mix)


def _limited(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Peaks above the knee are bent to stay within 1."""
    within = np.clip(samples, -KNEE, KNEE)
    return np.asarray(within + (1 - KNEE) * np.tanh((samples - within) / (1 - KNEE)), np.float32)


def _positioned(frames: Iterator[av.AudioFrame], container: InputContainer) -> Iterator[tuple[int, av.AudioFrame]]:
    """Each frame's first sample on a player's clock. Jumps in a broadcast are closed, as for its pictures."""
    origin, is_broadcast = clock_origin(container), format_name(container) in BROADCAST_FORMATS
    position: int | None = None
    for frame in frames:
        expected = (position or 0) / frame.rate
        step = 0.0 if frame.time is None else frame.time - origin - expected
        if position is not None and is_broadcast and not -MAX_OVERLAP < step < MAX_BROADCAST_GAP:
            origin += step
        elif position is None or abs(step) > JITTER:
            position = round((expected + step) * frame.rate)
        yield position, frame
        position += frame.samples


def _decoded(container: InputContainer, index: int) -> Iterator[av.AudioFrame]:
    """A damaged packet leaves a gap, and a damaged container ends the sound."""
    with passing_over_damage():
        for packet in container.demux(streams=index):
            with passing_over_damage():
                yield from (frame for frame in packet.decode() if isinstance(frame, av.AudioFrame))


def _resampled(frames: Iterator[av.AudioFrame], rate: int, layout: str) -> Iterator[av.AudioFrame]:
    """Broadcasts switch between stereo and surround, and a resampler takes only one kind."""
    for _, run in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        resampler = av.AudioResampler("fltp", layout, rate)
        for frame in chain(run, [None]):
            yield from resampler.resample(frame)
