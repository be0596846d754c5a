"""Read a video stream's packets, with their times, and see how the file ends."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, dropwhile
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from shotfind.engine.errors import UnreadableVideo
from shotfind.engine.media.video.clock import BROADCAST_FORMATS, MAX_DURATION, MAX_STILL, Clock
from shotfind.engine.media.video.container import check_memory, format_name, passing_over_damage
from shotfind.engine.media.video.footage import Footage

MAX_READ_ERRORS = 100
MAX_HELD_PACKETS = 2000
SHORTFALL = 1.0  # seconds by which a healthy file may fall short of its stated duration
STATE_THEIR_DURATION = frozenset({"asf", "avi", "flv", "matroska", "mov", "mxf", "rm"})  # others estimate it


class Timed(NamedTuple):
    time: float
    packet: av.Packet[VideoStream]


class Packets:
    def __init__(self, container: InputContainer, footage: Footage) -> None:
        stream = container.streams[footage.stream] if footage.stream < len(container.streams) else None
        if not isinstance(stream, VideoStream):
            raise UnreadableVideo("the file changed while it was being read")
        self.stream = stream
        self.clock = Clock(stream, container, footage)
        self.damage: str | None = None
        self.damaged_times: list[float] = []  # where data could not be read or decoded
        self.end = 0.0  # how far the pictures read so far stay on show
        self._others_end = 0.0  # how far the sound and the subtitles have got
        self._container = container
        self._footage = footage

    @property
    def bits_a_pixel(self) -> float:
        """Of the whole file, with its sound; 0 if it states no length."""
        footage = self._footage
        return (self._container.bit_rate or 0) / (footage.width * footage.height * float(footage.frame_rate))

    def from_time(self, time: float, run_up: float = 0.0) -> Iterator[Timed]:
        """Packets from the last codec key-frame before `time`, looked for from `run_up` seconds earlier."""
        if time <= 0 and format_name(self._container) not in BROADCAST_FORMATS:
            return self._read()
        if time > run_up and self._footage.seekable:
            with passing_over_damage():  # then reading goes on from where it is
                self._container.seek(self.clock.timestamp(time - run_up), stream=self.stream)
        return _from_last_key(dropwhile(lambda timed: not timed.packet.is_keyframe, self._read()), time)

    def _read(self) -> Iterator[Timed]:
        latest = (self._footage.duration or 0) + MAX_STILL if self._footage.seekable else MAX_DURATION
        for packet in self._demux():
            if packet.stream_index != self.stream.index:
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * float(packet.time_base or 0)
                    self._others_end = end - self.clock.origin
                continue
            time = self.clock.stamp(packet)
            if time > latest:
                self.damage = "some frames have times far beyond its end"
                continue
            if not packet.is_discard:
                self.end = max(self.end, time + self.clock.length(packet))
            if packet.size:  # an empty packet repeats the picture, but a decoder takes it for the end
                yield Timed(time, packet)
        self._judge_ending()

    def _demux(self) -> Iterator[av.Packet[Any]]:
        for _ in range(MAX_READ_ERRORS):
            try:
                for packet in self._container.demux():
                    if not packet.size and packet.dts is None and packet.pos is None:  # PyAV's end mark
                        return
                    yield packet
                return
            except av.FFmpegError:
                check_memory()
                self.damage = f"unreadable data after {self.end:.0f} s"
                self.damaged_times.append(self.end)

    def _judge_ending(self) -> None:
        """Either the file was cut short, or its last picture stays on show for as long as the rest runs."""
        footage = self._footage
        reached = max(self.end, self._others_end if self._others_end < MAX_DURATION else 0)
        is_stated = format_name(self._container) in STATE_THEIR_DURATION
        stated = (footage.duration or 0) if is_stated else 0
        if footage.complete is False or (not footage.complete and reached < stated - SHORTFALL):
            self.damage = "the file is cut short"
        elif footage.seekable:
            self.end = max(self.end, stated if footage.complete else min(reached, footage.duration or 0))
        elif format_name(self._container) not in BROADCAST_FORMATS:
            self.end = min(reached, self.end + MAX_STILL)


def _from_last_key(packets: Iterator[Timed], time: float) -> Iterator[Timed]:
    """Pass over whatever comes before the last codec key-frame at or before `time`."""
    held: list[Timed] = []
    for timed in packets:
        if timed.packet.is_keyframe and timed.time <= time:
            held.clear()
        held.append(timed)
        if timed.time > time or len(held) == MAX_HELD_PACKETS:
            break
    return chain(held, packets)
