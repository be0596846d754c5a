"""A run of small pictures, and the ways in which two of them are compared."""

import cv2
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit

Pictures = NDArray[np.uint8]  # (frames, 3, 36, 64): full-range Y, U and V
Span = tuple[int, int]  # the last clean frame of one shot, and the first of the next

MIDDLE = slice(3, 30)  # rows; above and below lie bars, logos and tickers, which outlast a shot
BLOCK_HEIGHT, BLOCK_WIDTH = 9, 8
UNRELATED = 0.46  # the mismatch of two pictures that have nothing in common, give or take 0.03
REACH_Y, REACH_X = 4, 7  # pixels by which a block may have moved: a ninth of the picture
NOISE = 0.4  # grey levels of detail that compression makes up
SLACK = 1.013  # stretches every duration, so that none is a whole number of frames and rounding never decides
CELL = 4  # pixels along a side
VISIBLE = 10  # grey levels
SPECKS = 0.004  # the share of a blank picture that may hold something


class Frames:
    def __init__(self, times: NDArray[np.float64], pictures: Pictures) -> None:
        self.times, self.pictures = times, np.ascontiguousarray(pictures)
        self.steps = _steps(self.pictures)  # each frame's difference from the one before
        self.cells = _cells(self.pictures)  # (frames, 3, 9, 16): the mean of each cell
        self.spreads = self.cells[:, 0].std(axis=(1, 2))  # of the cells' luma
        self._details: dict[int, NDArray[np.uint8]] = {}
        self._mismatches: dict[Span, float] = {}

    def __len__(self) -> int:
        return len(self.times)

    def at(self, frame: int, seconds: float) -> int:
        """The furthest frame within so many seconds after a frame, or before it if they are negative."""
        time = self.times[frame] + seconds * SLACK
        return int(self.times.searchsorted(time, "right") - 1 if seconds > 0 else self.times.searchsorted(time))

    def windows(self, seconds: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """`at` for every frame, before and after."""
        reach = seconds * SLACK
        return self.times.searchsorted(self.times - reach), self.times.searchsorted(self.times + reach, "right") - 1

    def around(self, frame: int, seconds: float, sudden: float) -> Span:
        """The first and last frames within so many seconds of a frame, stopping at any step above `sudden`."""
        first, last = self.at(frame, -seconds), self.at(frame, seconds)
        breaks = (first + 1 + np.flatnonzero(self.steps[first + 1 : last + 1] > sudden)).tolist()
        return (
            max((step for step in breaks if step <= frame), default=first),
            min((step - 1 for step in breaks if step > frame), default=last),
        )

    def seconds(self, first: int, last: int) -> float:
        return float(self.times[last] - self.times[first]) / SLACK

    def ink(self, frame: int) -> NDArray[np.int16]:
        """How far each pixel's luma lies from the median, which is the ground of a slide or a title card."""
        luma = self.pictures[frame, 0].astype(np.int16)
        ground: np.int16 = np.partition(luma.ravel(), luma.size // 2)[luma.size // 2]
        return np.asarray(np.abs(luma - ground), np.int16)

    def is_blank(self, frame: int, beside: int) -> bool:
        """Whether a frame is of one shade, but for what another frame shows as well, such as a logo or bars."""
        luma, other = self.pictures[frame, 0], self.pictures[beside, 0]
        marks = self.ink(frame) > VISIBLE
        if np.count_nonzero(marks) > 0.35 * marks.size:
            return False
        shared = (marks & (cv2.absdiff(luma, other) <= VISIBLE)).astype(np.uint8)
        # A logo's rim is mixed with whatever lies behind it.
        logos = cv2.dilate(cv2.medianBlur(shared, 3), np.ones((5, 5), np.uint8)) | shared
        return bool(np.mean(marks & (logos == 0)) < SPECKS)

    def difference(self, one: int, other: int) -> float:
        """In grey levels a pixel, with nothing allowed for."""
        return float(_difference(self.pictures[one], self.pictures[other]))

    def mismatch(self, one: int, other: int) -> float:
        """The share of two frames' detail that neither motion nor a change of light explains."""
        if (one, other) not in self._mismatches:
            moving = cv2.copyMakeBorder(self.detail(other), REACH_Y, REACH_Y, REACH_X, REACH_X, cv2.BORDER_REPLICATE)
            self._mismatches[one, other] = _mismatch(self.detail(one), np.asarray(moving, np.uint8))
        return self._mismatches[one, other]

    def recoloring(self, one: int, other: int) -> float:
        """How far the colours of each quarter of the picture move, in grey levels, wherever in it they lie."""
        return float(_recoloring(self.pictures[one], self.pictures[other]))

    def band(self, frame: int) -> NDArray[np.float32]:
        """The edges and texture of a frame's middle rows, in grey levels about 0."""
        luma = self.pictures[frame, 0].astype(np.float32)
        return np.asarray(cv2.GaussianBlur(luma, (3, 3), 0.6) - cv2.blur(luma, (5, 5)), np.float32)[MIDDLE]

    def detail(self, frame: int) -> NDArray[np.uint8]:
        """The band about 128, evened out so that faint edges count nearly as much as bold ones."""
        if frame not in self._details:
            band = self.band(frame)
            strength = cv2.blur(np.abs(band), (7, 7))
            evened = cv2.divide(band, strength + (NOISE + 0.3 * cv2.mean(strength)[0]))
            self._details[frame] = np.asarray(cv2.convertScaleAbs(evened, alpha=32, beta=128), np.uint8)
        return self._details[frame]


@njit(cache=True, nogil=True)
def _difference(one: NDArray[np.uint8], other: NDArray[np.uint8]) -> float:
    a, b = one.ravel(), other.ravel()
    total = np.int32(0)
    for i in range(len(a)):
        total = np.int32(total + np.uint8(max(a[i], b[i]) - min(a[i], b[i])))
    return float(total / one[0].size)


@njit(cache=True, nogil=True)
def _steps(pictures: Pictures) -> NDArray[np.float64]:
    steps = np.zeros(len(pictures))
    for frame in range(1, len(pictures)):
        steps[frame] = _difference(pictures[frame - 1], pictures[frame])
    return steps


@njit(cache=True, nogil=True)
def _cells(pictures: Pictures) -> NDArray[np.float32]:
    count, planes, height, width = pictures.shape
    cells = np.empty((count, planes, height // CELL, width // CELL), np.float32)
    bands, means = pictures.reshape(-1, CELL, width), cells.reshape(-1, width // CELL)
    columns = np.empty(width, np.int32)
    for band in range(len(bands)):
        for x in range(width):
            columns[x] = 0
            for y in range(CELL):
                columns[x] += bands[band, y, x]
        for cell in range(width // CELL):
            total = 0
            for x in range(CELL):
                total += columns[np.uint64(cell * CELL + x)]
            means[band, cell] = total / CELL**2
    return cells


@njit(cache=True, nogil=True)
def _mismatch(fixed: NDArray[np.uint8], moving: NDArray[np.uint8]) -> float:
    """Each block's least sum of differences over all shifts, as a share of the detail in both frames."""
    height, width = fixed.shape
    stride = moving.shape[1]
    a, b = fixed.ravel(), moving.ravel()
    unexplained, detail = np.int64(0), np.int64(4 * fixed.size)  # so that two nearly blank frames match
    columns = np.empty(width, np.uint16)
    for top in range(0, height, BLOCK_HEIGHT):
        least = np.full(width // BLOCK_WIDTH, 1 << 20)
        for dy in range(2 * REACH_Y + 1):
            for dx in range(2 * REACH_X + 1):
                columns[:] = 0
                for y in range(top, top + BLOCK_HEIGHT):
                    # Unsigned indices need no check for wrapping, so the loop is vectorised.
                    i, j = np.uint64(y * width), np.uint64((y + dy) * stride + dx)
                    for x in range(np.uint64(width)):
                        columns[x] += np.uint8(max(a[i + x], b[j + x]) - min(a[i + x], b[j + x]))
                for block in range(len(least)):
                    total = 0
                    for x in range(BLOCK_WIDTH):
                        total += columns[np.uint64(block * BLOCK_WIDTH + x)]
                    least[block] = min(least[block], total)
        unexplained += least.sum()
    for y in range(height):
        for x in range(width):
            detail += abs(np.int32(fixed[y, x]) - 128) + abs(np.int32(moving[y + REACH_Y, x + REACH_X]) - 128)
    return float(unexplained / detail)


@njit(cache=True, nogil=True)
def _recoloring(one: NDArray[np.uint8], other: NDArray[np.uint8]) -> float:
    """The earth mover's distance between histograms, summed over the planes and averaged over the quarters."""
    planes, height, width = one.shape
    surplus = np.zeros((planes, 2, 2, 256), np.int32)
    for plane in range(planes):
        for y in range(height):
            for x in range(width):
                histogram = surplus[plane, int(2 * y >= height), int(2 * x >= width)]
                histogram[one[plane, y, x]] += 1
                histogram[other[plane, y, x]] -= 1
    moved, carried = np.int64(0), np.int64(0)
    for count in surplus.ravel():
        carried += count
        moved += abs(carried)
    return float(moved / (height * width))


def peaks(scores: NDArray[np.float64], starts: NDArray[np.intp], ends: NDArray[np.intp]) -> list[int]:
    """The frames whose score is above 0, and the first of the highest in their own window."""
    return np.flatnonzero(_are_peaks(scores, starts, ends)).tolist()


@njit(cache=True, nogil=True)
def _are_peaks(scores: NDArray[np.float64], starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.bool_]:
    are_peaks = scores > 0
    for frame in np.flatnonzero(are_peaks):
        are_peaks[frame] = starts[frame] + scores[starts[frame] : ends[frame] + 1].argmax() == frame
    return are_peaks
