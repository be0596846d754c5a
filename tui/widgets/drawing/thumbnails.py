"""Decoded thumbnails, least recently used first out (thesis §6.7.5).

This is the middle of three levels: the library keeps encoded bytes, and the painter keeps terminal cells.
"""

from collections.abc import Hashable, Sequence

import numpy as np

from shotfind.engine import IndexedVideo, Pixels
from shotfind.tui.terminal.graphics.painter import SharedCache

CACHED_THUMBNAILS = 512  # about 90 MB
_MOST_TRIMMED = 1.25
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def identity(video: IndexedVideo, index: int) -> Hashable:
    """Its colours are part of it, so that a file which is edited and indexed again gets new pictures."""
    return video.path, index, video.dominant_colors[index].tobytes()


def greyed(picture: Pixels) -> Pixels:
    return np.repeat((picture @ _LUMA * 0.7).astype(np.uint8)[..., None], 3, axis=2)


def middle(picture: Pixels, width: int) -> Pixels:
    left = max(0, (picture.shape[1] - width) // 2)
    return picture[:, left : left + width]


def trimmed(picture: Pixels, aspect: float) -> Pixels:
    """Cut to that aspect if little is lost, since thin bars look like a fault."""
    height, width = picture.shape[:2]
    if not 1 / _MOST_TRIMMED < aspect * height / width < _MOST_TRIMMED:
        return picture
    spare = max(0, height - round(width / aspect))
    return middle(picture[spare // 2 : height - (spare + 1) // 2], round(height * aspect))


class Thumbnails:
    """Safe to call from any thread."""

    def __init__(self) -> None:
        self._pictures = SharedCache[Pixels](CACHED_THUMBNAILS)

    def picture(self, video: IndexedVideo, index: int) -> Pixels:
        return self._pictures.get(identity(video, index), lambda: video.thumbnail(index))

    def slices(self, video: IndexedVideo, indices: Sequence[int], aspect: float) -> Pixels:
        """The middles of those key-frames side by side, in one picture of that aspect, or a narrower."""
        pictures = [self.picture(video, index) for index in indices]
        height = min(len(picture) for picture in pictures)
        width = max(1, round(height * aspect / len(pictures)))
        return np.hstack([middle(picture[:height], width) for picture in pictures])
