"""A few frames from all over a video, as cheaply as its format allows."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from shotfind.engine.media.container import open_video
from shotfind.engine.media.decoder import Decoded, Decoder
from shotfind.engine.media.footage import Footage
from shotfind.engine.media.sampling import Sampling
from shotfind.engine.media.skipping import sampled_frames

SAMPLES = 16
FEW_SAMPLES = 3
SHORT_CLIP = 30  # seconds; as much is quicker to read through than to seek in
LONGEST_READ = 600  # seconds
BLIND_STEP = 8  # seconds between samples, when the duration is unknown
CLOSE_STEP = 2  # seconds


def overview(footage: Footage) -> Iterator[Decoded]:
    """The codec's key-frames, evenly spread, and if those are few, frames between them."""
    duration = footage.duration
    if duration and footage.seekable and duration > SHORT_CLIP:
        step = duration / SAMPLES
        samples = _by_seeking(footage, Sampling(step, codec_key_frames=True, motion=False))
    else:
        step = min(duration, LONGEST_READ) / SAMPLES if duration else BLIND_STEP
        samples = _in_order(footage, Sampling(step, codec_key_frames=True, motion=False), LONGEST_READ)
    times = set()
    for decoded in samples:
        times.add(decoded.time)
        yield decoded
    if len(times) < FEW_SAMPLES:
        yield from _in_order(footage, Sampling(min(step, CLOSE_STEP), motion=False), SHORT_CLIP)


def _by_seeking(footage: Footage, sampling: Sampling) -> Iterator[Decoded]:
    with open_video(footage.path) as container:
        decoder = Decoder(container, footage, partial(sampled_frames, sampling))
        for sample in range(1, SAMPLES):
            yield from islice(decoder.frames(near=sample * sampling.interval), 1)


def _in_order(footage: Footage, sampling: Sampling, until: float) -> Iterator[Decoded]:
    with open_video(footage.path) as container:
        slot = 0
        for decoded in Decoder(container, footage, partial(sampled_frames, sampling)).frames(near=0):
            if decoded.time > until:
                return
            if sampling.slot(decoded.time) > slot:
                slot = sampling.slot(decoded.time)
                yield decoded
