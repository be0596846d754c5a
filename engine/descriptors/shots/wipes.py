"""Wipes: nearly every pixel jumps once from one picture to another, as an edge of any shape passes over it."""

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.descriptors.shots.frames import CELL, MIDDLE, VISIBLE, Frames, Pictures, Span, peaks

SCALES = (0.2, 0.4, 0.8)  # seconds either way
LEAST_STEPS = 4
SAME_PICTURE = 0.17  # a mismatch
LEAST_SWEEP = 0.48  # the share of the picture that jumps, times the share of all change that lasts
RETURN = 0.9  # seconds within which the picture comes back from behind a passer-by


def wipes(frames: Frames) -> list[Span]:
    cells = frames.cells.reshape(len(frames), 3, -1)
    spans = set()
    for scale in SCALES:
        starts, ends = frames.windows(scale)
        for middle in peaks(_halving(cells, starts, ends), *frames.windows(scale / 2)):
            start, end = int(starts[middle]), int(ends[middle])
            is_likely = _directness(frames, start, end) > 0.35 and frames.mismatch(start, end) > 0.33
            if is_likely and (span := _sweep(frames, middle, 1.5 * scale)):
                spans.add(span)
    lasting = (span for span in spans if frames.mismatch(*span) > 0.37 and not _returns(frames, *span))
    whole = (_with_graphics(frames, *span) for span in lasting)
    return [span for span in whole if frames.mismatch(*span) > SAME_PICTURE]


def _sweep(frames: Frames, middle: int, seconds: float) -> Span | None:
    """The unbroken run of steps about `middle` in which pixels jump, if it covers enough of the picture."""
    change = frames.difference(frames.at(middle, -seconds), frames.at(middle, seconds))
    first, last = frames.around(middle, seconds, change / 2)
    if not first < middle < last:
        return None
    by_row = _jumps(frames.pictures[first : last + 1])
    jumps = by_row.mean(axis=1)
    is_busy = jumps > 0.15 * np.square(jumps).sum() / max(jumps.sum(), 1e-9)
    busy = np.flatnonzero(is_busy)
    runs = np.split(busy, np.flatnonzero(np.diff(busy) > 2) + 1)  # a repeated frame is no break
    run = max(runs, key=lambda steps: float(jumps[steps].sum()))
    if len(run) < LEAST_STEPS:
        return None
    before, after, swept = first + int(run[0]), first + int(run[-1]) + 1, by_row[run, MIDDLE].mean(axis=1).sum()
    is_wipe = swept * _directness(frames, before, after) > LEAST_SWEEP and jumps[run].max() < 0.4 * jumps[run].sum()
    return (before, after) if is_wipe else None


def _with_graphics(frames: Frames, before: int, after: int) -> Span:
    """Between calm shots, take in the busy steps at either end: a coloured band changes each pixel twice."""
    peak = frames.steps[before + 1 : after + 1].max()

    def busy(steps: NDArray[np.float64]) -> int:
        return int(np.argmax(steps < 0.12 * peak)) if len(steps) and np.median(steps) < 0.08 * peak else 0

    earlier = frames.steps[frames.at(before, -RETURN) + 1 : before + 1]
    return before - busy(earlier[::-1]), after + busy(frames.steps[after + 1 : frames.at(after, RETURN) + 1])


def _directness(frames: Frames, before: int, after: int) -> float:
    """The change between two frames over the sum of the steps between them, in the middle rows."""
    cells = frames.cells[before : after + 1, :, MIDDLE.start // CELL + 1 : MIDDLE.stop // CELL]
    return float(np.abs(cells[-1] - cells[0]).sum() / (np.abs(np.diff(cells, axis=0)).sum() + 1))


def _returns(frames: Frames, before: int, after: int) -> bool:
    """Whether the old picture soon comes back, or the new one was there just before."""
    half = frames.difference(before, after) / 2
    return any(frames.difference(before, later) < half for later in range(after, frames.at(after, RETURN) + 1)) or any(
        frames.difference(earlier, after) < half for earlier in range(frames.at(before, -RETURN), before)
    )


@njit(cache=True, nogil=True, fastmath=True)
def _halving(cells: NDArray[np.float32], starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each frame, how nearly half of its cells are those of its window's start, and half those of its end."""
    scores, count = np.zeros(len(cells)), cells.shape[2]
    for frame in range(len(cells)):
        old, now, new = cells[starts[frame]], cells[frame], cells[ends[frame]]
        left, reached, neither = np.float32(0), np.float32(0), np.float32(0)
        for cell in range(count):
            from_old, from_new = np.float32(0), np.float32(0)
            for plane in range(3):
                from_old += abs(now[plane, cell] - old[plane, cell])
                from_new += abs(now[plane, cell] - new[plane, cell])
            left, reached, neither = left + from_old, reached + from_new, neither + min(from_old, from_new)
        if min(left, reached) > VISIBLE * count:
            scores[frame] = min(left, reached) - 1.6 * neither
    return scores


@njit(cache=True, nogil=True)
def _jumps(pictures: Pictures) -> NDArray[np.float64]:
    """For each step and row, the share of pixels that change visibly then, and far less in any step not next to it."""
    count, planes, height, width = pictures.shape
    pixels = pictures.reshape(count, planes, -1)
    size = pixels.shape[2]
    changes = np.zeros((count - 1, size), np.int16)
    largest, when, rival = np.zeros(size, np.int16), np.zeros(size, np.int16), np.zeros(size, np.int16)
    for step in range(count - 1):
        for plane in range(planes):
            for pixel in range(size):
                changes[step, pixel] += abs(np.int16(pixels[step + 1, plane, pixel]) - pixels[step, plane, pixel])
        for pixel in range(size):
            when[pixel] = step if changes[step, pixel] > largest[pixel] else when[pixel]
            largest[pixel] = max(largest[pixel], changes[step, pixel])
    for step in range(count - 1):
        for pixel in range(size):
            rival[pixel] = max(rival[pixel], changes[step, pixel] * (abs(step - when[pixel]) > 1))
    jumps = np.zeros((count - 1, height))
    for pixel in range(size):
        jumps[when[pixel], pixel // width] += (largest[pixel] > max(VISIBLE, 2 * rival[pixel])) / width
    return jumps
