"""A video's sound, on a player's clock."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition
from numpy.typing import NDArray

from shotfind.engine.media.video.clock import BROADCAST_FORMATS, MAX_BROADCAST_GAP
from shotfind.engine.media.video.container import clock_origin, format_name, open_video

SPEECH_RATE = 16_000
CHUNK_SECONDS = 10
JITTER = 0.03  # seconds; timestamps are often rounded, so a smaller jump is no gap
MAX_OVERLAP = 0.1  # seconds; in a broadcast, a longer step back is a jump of the clock
RUN_UP = 3.0  # seconds; sound is stored some way from its pictures, and seeking goes by those


class Chunk(NamedTuple):
    start: float  # exactly where the last chunk ended, unless the sound has a gap
    samples: NDArray[np.float32]  # -1 to 1


def speech_chunks(path: str | Path) -> Iterator[Chunk]:
    """16 kHz mono, about ten seconds at a time. A video without sound has no chunks."""
    start, count, held = 0.0, 0, list[NDArray[np.float32]]()
    for piece in sound(path, SPEECH_RATE, "mono"):
        in_step = abs(piece.start - start - count / SPEECH_RATE) < JITTER / 2
        if held and (count >= CHUNK_SECONDS * SPEECH_RATE or not in_step):
            yield Chunk(start, np.concatenate(held))
            count, held = 0, []
        start = start if held else piece.start
        held.append(piece.samples[0])
        count += piece.samples.shape[1]
    if held:
        yield Chunk(start, np.concatenate(held))


def sound(path: str | Path, rate: int, layout: str, start: float = 0.0, seekable: bool = True) -> Generator[Chunk]:
    """The main track from `start` on, in short pieces of (channels, samples) that never overlap."""
    with open_video(path) as container:
        streams = [stream for stream in container.streams.audio if stream.codec_context]
        if not streams:
            return
        stream = max(streams, key=lambda stream: Disposition.default in stream.disposition)
        if seekable and start > RUN_UP:
            with suppress(av.FFmpegError):  # then it is read from its beginning
                container.seek(round((clock_origin(container) + start - RUN_UP) * av.time_base))
        wanted = round(start * rate)
        for position, frame in _positioned(_resampled(_decoded(container, stream), rate, layout), container):
            skipped = max(wanted - position, 0)
            if skipped < frame.samples:
                yield Chunk((position + skipped) / rate, np.asarray(frame.to_ndarray()[:, skipped:], np.float32))
                wanted = position + frame.samples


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


def _decoded(container: InputContainer, stream: AudioStream) -> Iterator[av.AudioFrame]:
    """A damaged packet leaves a gap, and a damaged container ends the sound."""
    with suppress(av.FFmpegError, IndexError):  # PyAV's error for a stream that appears midway
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()


def _resampled(frames: Iterator[av.AudioFrame], rate: int, layout: str) -> Iterator[av.AudioFrame]:
    """Broadcasts switch between stereo and surround, and a resampler takes only one kind."""
    for _, run in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        resampler = av.AudioResampler("fltp", layout, rate)
        for frame in chain(run, [None]):
            yield from resampler.resample(frame)
