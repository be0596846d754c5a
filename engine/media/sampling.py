"""Which frames of a video become key-frames."""

import math
from dataclasses import dataclass

CLIP_FRAMES = 10  # over one second
TICK = 1e-4  # seconds; times closer than this differ only by rounding


@dataclass(frozen=True)
class Sampling:
    interval: float = 1.0  # seconds from one key-frame to the next
    codec_key_frames: bool = False  # take only the codec's own key-frames: quicker, and uneven
    motion: bool = True  # take a clip with each key-frame

    def slot(self, time: float) -> int:
        """The number of the interval that holds `time`."""
        return math.floor((time + TICK) / self.interval)

    def first_slot_from(self, time: float) -> int:
        """The number of the first interval that begins at or after `time`."""
        return math.ceil((time - TICK) / self.interval)
