"""The sound of an exported video."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray

from shotfind.engine.export.sources import reading
from shotfind.engine.media.sound import sound
from shotfind.engine.media.video.footage import Footage

RATE = 48_000
BLOCK = 1024  # samples of silence at a time


class Soundtrack:
    """Stereo AAC that keeps pace with the pictures, with silence wherever a source has no sound."""

    def __init__(self, container: OutputContainer) -> None:
        self._container = container
        self._stream = container.add_stream("aac", RATE, layout="stereo", bit_rate=192_000)
        self._written = 0  # samples
        self._source: Iterator[NDArray[np.float32]] = iter(())
        self._held = np.zeros((2, 0), np.float32)

    def cut_to(self, footage: Footage, start: float) -> None:
        self._source = _without_gaps(footage, start)
        self._held = self._held[:, :0]

    def play_until(self, time: float) -> None:
        while (missing := round(time * RATE) - self._written) > 0:
            if not self._held.size:
                self._held = next(self._source)
            samples, self._held = self._held[:, :missing], self._held[:, missing:]
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), self._written
            self._container.mux(self._stream.encode(frame))
            self._written += frame.samples

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))


def _without_gaps(footage: Footage, start: float) -> Iterator[NDArray[np.float32]]:
    """Never ends: silence follows the last chunk."""
    silence, position = np.zeros((2, BLOCK), np.float32), round(start * RATE)
    with reading(Path(footage.path)):
        for time, samples in sound(footage.path, RATE, "stereo", start, footage.seekable):
            first = round(time * RATE)
            yield from (silence[:, : first - block] for block in range(position, first, BLOCK))
            yield samples
            position = first + samples.shape[1]
    while True:
        yield silence
