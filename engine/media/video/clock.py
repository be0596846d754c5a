"""Turn a file's timestamps into the times that a player shows."""

from __future__ import annotations

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from shotfind.engine.media.video.container import clock_origin, format_name
from shotfind.engine.media.video.footage import Footage

MAX_DURATION = 100 * 3600  # seconds
MAX_STILL = 3600  # seconds without a frame, in a file whose stated duration does not account for them
MAX_BROADCAST_GAP = 30  # seconds; in a broadcast stream, a longer gap is a jump of the clock
BROADCAST_FORMATS = frozenset({"mpegts", "mpeg"})  # may be cut and joined anywhere, so their clocks jump
NO_TIMESTAMPS = 0x80  # AVFMT_NOTIMESTAMPS


class Clock:
    """The times of one video stream's packets and frames, in seconds.

    A seekable video's times depend on its timestamps alone. Any other is read from its start, and its
    clock is mended on the way: missing timestamps are counted up, and jumps are closed.
    """

    def __init__(self, stream: VideoStream, container: InputContainer, footage: Footage) -> None:
        self.frame_duration = 1 / float(footage.frame_rate)
        self._tick = float(stream.time_base or 1)
        self._origin = clock_origin(container)
        self._mends = not footage.seekable
        self._counts = has_no_timestamps(container)
        is_broadcast = format_name(container) in BROADCAST_FORMATS
        self._longest_gap = MAX_BROADCAST_GAP if is_broadcast else max(MAX_STILL, footage.duration or 0)
        # Raw streams and AVI number their packets in the order of decoding, and say nothing of showing.
        self.knows_order = not self._counts and format_name(container) != "avi"
        # These four are in ticks. Where the file states no start, its first packet sets the shift.
        self._shift = None if container.start_time is None else 0
        self._previous_shift = 0
        self._last_dts: int | None = None
        self._end = self.timestamp(0) if stream.start_time is None else stream.start_time

    @property
    def origin(self) -> float:
        """The timestamp, in seconds, that counts as 0 since the last jump."""
        return self._origin - (self._shift or 0) * self._tick

    def timestamp(self, time: float) -> int:
        return round((time + self._origin) / self._tick)

    def time(self, timestamp: int) -> float:
        return round(timestamp * self._tick - self._origin, 6) + 0.0  # never -0.0

    def length(self, packet: av.Packet[VideoStream]) -> float:
        """How long a packet's frame is on show: as it states, if that is believable."""
        stated = (packet.duration or 0) * self._tick
        return stated if 0 < stated < self._longest_gap else self.frame_duration

    def stamp(self, packet: av.Packet[VideoStream]) -> float:
        """Mend a packet's timestamps in place, and return its time."""
        if self._counts or (packet.pts is None and packet.dts is None):
            packet.pts = packet.dts = self._end
        elif self._mends:
            self._close_jump(packet)
        stamp = packet.pts if packet.pts is not None and self.knows_order else packet.dts or 0
        self._end = max(self._end, stamp + round(self.length(packet) / self._tick))
        return self.time(stamp)

    def _close_jump(self, packet: av.Packet[VideoStream]) -> None:
        stamp = (packet.dts or 0) if packet.pts is None else packet.pts
        ran_back = False
        if packet.dts is not None:
            ran_back = self._last_dts is not None and (self._last_dts - packet.dts) * self._tick > 0.1
            self._last_dts = packet.dts
        if self._shift is None:
            self._shift = self._end - stamp
        shift = self._shift
        if ran_back or not self._is_near(stamp + shift):
            if not ran_back and self._is_near(stamp + self._previous_shift):
                shift = self._previous_shift  # a B-frame from before the jump, stored after it
            else:
                self._previous_shift = shift
                self._shift = shift = self._end - stamp
        if packet.pts is not None:
            packet.pts += shift
        if packet.dts is not None:
            packet.dts = packet.dts + shift if self._is_near(packet.dts + shift) else None

    def _is_near(self, timestamp: int) -> bool:
        return abs(timestamp - self._end) * self._tick < self._longest_gap


def has_no_timestamps(container: InputContainer) -> bool:
    return bool(container.format.flags & NO_TIMESTAMPS)


def stated_duration(container: InputContainer) -> float | None:
    """The seconds from the clock's origin to the end, if the file states a believable figure."""
    if not container.duration or has_no_timestamps(container):
        return None
    duration = container.duration / av.time_base
    origin = clock_origin(container)
    if format_name(container) in ("matroska", "nut", "asf") and duration > origin:  # these count from timestamp 0
        duration -= origin
    return duration if 0 < duration <= MAX_DURATION else None
