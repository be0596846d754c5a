"""Sound for the tests' films."""

from fractions import Fraction

import av
import numpy as np

RATE = 48_000


def beeps(seconds, at):
    """Silence, with a beep of a twentieth of a second at each time."""
    time = np.arange(round(seconds * RATE)) / RATE
    on = sum((start <= time) & (time < start + 0.05) for start in at)
    return (0.5 * np.sin(2 * np.pi * 1000 * time) * on).astype(np.float32)


def beep_times(samples, rate):
    loud = np.flatnonzero(np.abs(samples) > 0.15)
    return (loud[np.diff(loud, prepend=-rate) > rate / 50] / rate).tolist()


def with_sound(film, path, stretches, codec="aac"):
    """Copy a film, adding mono sound: a dict of samples by the timestamp at which they begin."""
    with av.open(f"file:{film}") as source, av.open(f"file:{path}", "w") as output:
        video = output.add_stream_from_template(source.streams.video[0])
        audio = output.add_stream(codec, RATE, layout="mono")
        packets = [packet for packet in source.demux(video=0) if packet.size]
        for packet in packets:
            packet.stream = video
        for start, samples in stretches.items():
            for first in range(0, len(samples), 1024):
                frame = av.AudioFrame.from_ndarray(samples[None, first : first + 1024], "fltp", "mono")
                frame.sample_rate, frame.time_base = RATE, Fraction(1, RATE)
                frame.pts = round(start * RATE) + first
                packets += audio.encode(frame)
        packets += audio.encode(None)
        output.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return path


def with_tracks(path, tracks, codec="pcm_s24le", layout="mono"):
    """A film of three seconds with a sound track for each (samples, language)."""
    with av.open(f"file:{path}", "w") as output:
        video = output.add_stream("mpeg2video", 25, width=64, height=48)
        streams = [output.add_stream(codec, RATE, layout=layout) for _ in tracks]
        for stream, (_, language) in zip(streams, tracks, strict=True):
            stream.metadata["language"] = language
        for first in range(0, 3 * RATE, step := RATE // 25):
            output.mux(video.encode(av.VideoFrame.from_ndarray(np.full((48, 64, 3), 128, np.uint8))))
            for stream, (samples, _) in zip(streams, tracks, strict=True):
                frame = av.AudioFrame.from_ndarray(samples[None, first : first + step], "fltp", "mono")
                frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), first
                output.mux(stream.encode(frame))
        for stream in (video, *streams):
            output.mux(stream.encode(None))
    return path
