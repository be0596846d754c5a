"""Dissolves, and fades, which are dissolves to or from a blank picture.

A frame that lies midway between an earlier and a later one proposes a dissolve. Its ends are where most of the picture
starts and stops changing at a steady rate. The frames between those ends must then look like blends of them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.descriptors.shots.flow import unmoved_changes
from shotfind.engine.descriptors.shots.frames import UNRELATED, Frames, Span, peaks

SCALES = (0.05, 0.09, 0.17, 0.3, 0.55, 0.9, 1.4)  # seconds either way
REACH = 1.9  # seconds from a dissolve's middle to its ends, at most
LEAST_CHANGE = 4.0  # grey levels, root mean square
LEAST_MISMATCH = 0.28  # of the ends; a change of light alone stays below it
RECOLORED, WELL_RECOLORED, WHOLLY_RECOLORED = 12, 35, 60  # grey levels
MOST_BEND = 0.25  # see Blend; it is 0.75 among three unrelated pictures
TAIL_RATE = 0.3  # of the mean rate; an eased dissolve goes on for as long as it changes faster
CELL_NOISE = 0.1  # squared grey levels a frame


class Blend(NamedTuple):
    """How well the frames inside a span pass for blends of its ends."""

    bend: float  # their squared distance from the nearest blend, over that between the ends, by cells
    fine_bend: float  # the same by edges and texture, which motion disturbs far more
    contrast: float  # their detail's energy over that of the blends: 1 in a dissolve, and up to 2 in motion


def dissolves(frames: Frames) -> list[Span]:
    changes = unmoved_changes(frames.pictures, frames.cells).reshape(len(frames), -1)
    spans = set()
    for scale in SCALES:
        starts, ends = frames.windows(scale)
        straightness = _straightness(frames.cells.reshape(len(frames), -1), starts, ends)
        for middle in peaks(straightness, *frames.windows(scale / 3)):
            start, end = int(starts[middle]), int(ends[middle])
            if _unmoved_share(frames, changes, start, end) < 0.4:
                continue
            if frames.mismatch(start, end) > LEAST_MISMATCH or _fades(frames, start, end):
                # A step far above the proposal's share of its change is a cut or a flash.
                sudden = frames.difference(start, end) * max(0.4, 2.5 / (end - start))
                first, last = frames.around(middle, min(2 * scale + 0.1, REACH), sudden)
                if first < middle < last:
                    before, after = (first + at for at in _extent(changes[first + 1 : last + 1], middle - first))
                    # Seen from one side, a dissolve may be cut short or drawn out.
                    if abs(before + after - 2 * middle) <= 0.6 * (after - before):
                        spans.add((before, after))
    return [span for span in spans if _is_dissolve(frames, changes, *span)]


def _is_dissolve(frames: Frames, changes: NDArray[np.float32], before: int, after: int) -> bool:
    if after - before < 2 or _unmoved_share(frames, changes, before, after) < 0.55:
        return False
    mismatch, is_fade = frames.mismatch(before, after), _fades(frames, before, after)
    if mismatch < LEAST_MISMATCH and not is_fade:
        return False
    blend, recoloring = _blend(frames, before, after), frames.recoloring(before, after)
    if is_fade:
        is_crisp = mismatch > LEAST_MISMATCH and blend.fine_bend < 0.15  # as a title is, which has few pixels
        return blend.bend < MOST_BEND / 2 and (recoloring > RECOLORED or is_crisp)
    if recoloring > WELL_RECOLORED and blend.bend < 0.04 and blend.contrast < 1.15:
        mismatch += 0.06  # a clean blend into other colours, though captions or a frame may stay
    # The more plainly the ends are two shots, the more these may move.
    allowed = 0.8 + 5 * min(mismatch - UNRELATED, 0) + 0.2 * (recoloring > WHOLLY_RECOLORED)
    if recoloring <= RECOLORED:
        allowed = 0.12
    # A dissolve that adds light, as film does, keeps more contrast than a plain mean of its ends.
    most_contrast = 1.6 if recoloring > WELL_RECOLORED and blend.fine_bend < 0.2 else 1.27
    return mismatch > 0.34 and blend.bend < MOST_BEND and blend.fine_bend < allowed and blend.contrast < most_contrast


def _unmoved_share(frames: Frames, changes: NDArray[np.float32], before: int, after: int) -> float:
    """The share of the change between two frames that did not come by motion."""
    change = (frames.cells[after] - frames.cells[before]).ravel()
    return float(np.vdot(changes[before + 1 : after + 1].sum(axis=0), change)) / (_energy(change) + 1)


def _extent(changes: NDArray[np.float32], middle: int) -> Span:
    """The ends of the dissolve among these steps, counted in frames from the one before the first step."""
    cells = np.zeros((len(changes) + 1, changes.shape[1]), np.float32)
    np.cumsum(changes, axis=0, out=cells[1:])
    energy = np.square(changes).sum(axis=0) + np.float32(CELL_NOISE * len(changes))
    before, after = _steady_stretch(cells, energy, middle)
    # Each frame's rate of change towards the new picture, by the cells that motion disturbs least.
    slope = (cells[after] - cells[before]) / (after - before)
    weights = slope / (energy - slope**2 * (after - before))
    rates = (changes * weights).sum(axis=1) / max(float((slope * weights).sum()), 1e-9)
    return before - _tail(rates[:before][::-1]), after + _tail(rates[after:])


def _tail(rates: NDArray[np.float32]) -> int:
    """How many of the steps beyond an end still belong. The count stops once they have plainly ceased."""
    count, surplus = 0, 0.0
    for step, rate in enumerate(rates.tolist(), 1):
        surplus += rate - TAIL_RATE
        if surplus > 0:
            count, surplus = step, 0.0
        elif surplus < -0.7:
            break
    return count


def _fades(frames: Frames, before: int, after: int) -> bool:
    """Whether one end has hardly any of the other's contrast."""
    (low, faint), (high, bold) = sorted((frames.spreads[frame], frame) for frame in (before, after))
    return bool(high > 3 and (low < 0.2 * high or (frames.is_blank(faint, bold) and not frames.is_blank(bold, faint))))


def _blend(frames: Frames, before: int, after: int) -> Blend:
    old, change = frames.cells[before], frames.cells[after] - frames.cells[before]
    old_band = frames.band(before)
    band_change = frames.band(after) - old_band
    sums = np.zeros(5)
    for frame in sorted({before + 1 + (after - before - 1) * quarter // 4 for quarter in (1, 2, 3)}):
        progress = frames.cells[frame] - old
        share = min(max(float(np.vdot(progress, change)) / (_energy(change) + 1), 0), 1)
        band, blended = frames.band(frame), old_band + share * band_change
        mixing = 4 * share * (1 - share)  # a frame that equals an end proves nothing
        sums += _energy(progress - share * change), _energy(band - blended), _energy(band), _energy(blended), mixing
    miss, fine_miss, energy, blended_energy, mixing = sums.tolist()
    if mixing < 0.2:
        return Blend(np.inf, np.inf, np.inf)
    bend, fine_bend = miss / (_energy(change) + 1), fine_miss / (_energy(band_change) + 1)
    return Blend(bend / mixing, fine_bend / mixing, energy / (blended_energy + 1))


def _energy(signal: NDArray[np.floating]) -> float:
    return float(np.vdot(signal, signal))


@njit(cache=True, nogil=True, fastmath=True)
def _straightness(cells: NDArray[np.float32], starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each frame, how much its window's ends differ, if it is near their mean."""
    scores = np.zeros(len(cells))
    for frame in range(len(cells)):
        old, now, new = cells[starts[frame]], cells[frame], cells[ends[frame]]
        change, miss = np.float32(0), np.float32(0)
        for cell in range(len(now)):
            change += (new[cell] - old[cell]) ** 2
            miss += (now[cell] + now[cell] - old[cell] - new[cell]) ** 2
        if change > LEAST_CHANGE**2 * len(now) / 3 and miss < 4 * MOST_BEND * change:
            scores[frame] = change - miss
    return scores


@njit(cache=True, nogil=True)
def _steady_stretch(cells: NDArray[np.float32], energy: NDArray[np.float32], middle: int) -> Span:
    """The likeliest stretch about `middle` if each cell walks at random, by its own amount, and drifts only there."""
    before, after, best = middle // 2, (middle + len(cells)) // 2, np.inf
    for _ in range(2):
        for first in range(after):
            cost = _unexplained(cells, energy, first, after)
            if cost < best:
                before, best = first, cost
        for last in range(before + 1, len(cells)):
            cost = _unexplained(cells, energy, before, last)
            if cost < best:
                after, best = last, cost
    return before, after


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _unexplained(cells: NDArray[np.float32], energy: NDArray[np.float32], first: int, last: int) -> float:
    """The product over the cells of the share of their change that a steady drift leaves, as a logarithm."""
    old, new, total = cells[first], cells[last], 0.0
    for group in range(0, len(old), 48):  # few enough for the product not to underflow
        product = 1.0
        for cell in range(np.uint64(group), np.uint64(group + 48)):
            product *= 1 - (new[cell] - old[cell]) ** 2 / (energy[cell] * np.float32(last - first))
        total += np.log(product)
    return total
