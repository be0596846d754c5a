"""How a stored frame is turned and cropped to give the picture that a viewer sees."""

import struct
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # RGB (height, width, 3)
Sample = TypeVar("Sample", bound=np.generic)

SHORT_SIDE = 288  # of a key-frame, at most
LONG_SIDE = 2048


class Crop(NamedTuple):
    """The share of the frame to cut from each side."""

    top: float = 0.0
    bottom: float = 0.0
    left: float = 0.0
    right: float = 0.0

    def apply(self, image: NDArray[Sample]) -> NDArray[Sample]:
        height, width = image.shape[:2]
        top, left = int(self.top * height + 0.5), int(self.left * width + 0.5)
        bottom, right = height - int(self.bottom * height + 0.5), width - int(self.right * width + 0.5)
        return image[top : max(bottom, top + 1), left : max(right, left + 1)]

    def remainder(self, width: float, height: float) -> tuple[float, float]:
        return width * (1 - self.left - self.right), height * (1 - self.top - self.bottom)


@dataclass(frozen=True)
class Orientation:
    """One of the eight ways to turn and mirror a frame: transpose it, then flip it."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def from_matrix(cls, display_matrix: bytes) -> Self:
        """From FFmpeg's display matrix, which takes (x, y) to (ax + cy, bx + dy), to the nearest quarter turn."""
        a, b, _, c, d = struct.unpack_from("5i", display_matrix)
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def apply(self, image: NDArray[Sample]) -> NDArray[Sample]:
        turned = image.swapaxes(0, 1) if self.transpose else image
        return np.ascontiguousarray(turned[:: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1])


def key_frame_scale(width: float, height: float) -> float:
    """The factor that brings a picture down to a key-frame's size."""
    return min(1.0, SHORT_SIDE / min(width, height), LONG_SIDE / max(width, height))
