"""Hard cuts: a step from one frame to the next that stands out, that motion does not explain, and that lasts."""

import math

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.descriptors.shots.frames import UNRELATED, VISIBLE, Frames, Span

NEAR, FAR = 0.17, 0.75  # seconds either way within which steps are compared
SLOW = 1.0  # seconds between frames that are more like a slide show than a film
LEAST_STEP = 0.1  # grey levels: a few words on a slide
STEP_NOISE = 0.3
LEAST_RATIO = 1.6  # of a step to its neighbours
RATIO_GROWTH = 9.0  # the more two frames match, the more a step must stand out: 4 times at 0.3, 10 times at 0.2
LEAST_MISMATCH = 0.19  # a jump cut in front of the same background
FLASH_FRAMES, FLASH_SECONDS = 5, 0.7  # at most


def cuts(frames: Frames) -> list[Span]:
    starts, ends = _neighbourhoods(frames, NEAR)
    near = _levels(frames.steps, starts, ends, 2)  # the second largest, since the largest may end a brief shot
    far = _levels(frames.steps, *_neighbourhoods(frames, FAR), 3)
    is_slow = np.diff(frames.times, prepend=frames.times[0]) > 0.99 * SLOW
    stills = {frame for frame in np.flatnonzero(is_slow).tolist() if _are_unrelated(frames, frame)}
    sudden = {
        frame
        for frame in np.flatnonzero(frames.steps > 1.15 * near + LEAST_STEP).tolist()
        if (
            _breaks(frames, frame, near[frame], far[frame])
            or _breaks_action(frames, frame, range(max(starts[frame], 1), ends[frame] + 1))
            or _turns_slide(frames, frame)
        )
        and not _is_undone(frames, frame)
    }
    return [(frame - 1, frame) for frame in stills | sudden]


def _neighbourhoods(frames: Frames, seconds: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """At a low frame rate they widen to two frames either way, as far as SLOW allows."""
    (starts, ends), (first, last), each = frames.windows(seconds), frames.windows(SLOW), np.arange(len(frames))
    return np.clip(each - 2, first, starts), np.clip(each + 2, ends, last)


def _breaks(frames: Frames, frame: int, near: float, far: float) -> bool:
    """Whether a step stands out from the levels near it and further off, by as much as its mismatch calls for."""
    step = frames.steps[frame]
    if step < max(2, LEAST_RATIO * near):
        return False
    mismatch = frames.mismatch(frame - 1, frame)
    if frames.is_blank(frame - 1, frame) or frames.is_blank(frame, frame - 1):
        mismatch = max(mismatch, UNRELATED * (step > VISIBLE))
    # Among repeated frames every step stands out, so look further, unless these are plainly different stills.
    is_repeated = frames.steps[frame - 1 : frame + 2].min() < 0.15 * step
    level = max(near, far) if is_repeated and not _are_unrelated(frames, frame) else near
    needed = max(LEAST_RATIO, math.exp(RATIO_GROWTH * (UNRELATED - mismatch)))
    return bool(mismatch > LEAST_MISMATCH and step > needed * (level + STEP_NOISE))


def _breaks_action(frames: Frames, frame: int, neighbourhood: range) -> bool:
    """In fast action every step is large, but only a cut changes the colours at once."""
    others = [other for other in neighbourhood if other != frame]
    if frames.steps[frame] < VISIBLE or len(others) < 2 or not _are_unrelated(frames, frame):
        return False
    usual = sorted(frames.recoloring(other - 1, other) for other in others)[-2]
    return frames.recoloring(frame - 1, frame) > 1.9 * (usual + 3)


def _are_unrelated(frames: Frames, frame: int) -> bool:
    return frames.mismatch(frame - 1, frame) > 0.39 and frames.recoloring(frame - 1, frame) > 25


def _turns_slide(frames: Frames, frame: int) -> bool:
    """Whether, on a plain ground that is otherwise still, some of the ink goes and other ink comes."""
    old, new = frames.ink(frame - 1), frames.ink(frame)
    if np.count_nonzero(np.maximum(old, new) < VISIBLE) < old.size / 2:
        return False
    earlier = frames.pictures[frames.at(frame - 1, -FAR) : frame, 0]
    later = frames.pictures[frame : frames.at(frame, FAR) + 1, 0]
    is_still = np.maximum(np.ptp(earlier, axis=0), np.ptp(later, axis=0)) < VISIBLE  # unlike a pointer or a speaker
    if is_still.mean() < 0.88:
        return False
    gone, come = is_still & (old - new > VISIBLE), is_still & (new - old > VISIBLE)
    rewritten = gone.any(axis=1) & come.any(axis=1)  # a line that is only added does not count
    gone, come = gone & rewritten[:, None], come & rewritten[:, None]
    fewer, more = sorted((np.count_nonzero(gone), np.count_nonzero(come)))
    columns = np.count_nonzero((gone | come)[: len(old) * 4 // 5].any(axis=0))  # subtitles lie lower
    return bool(fewer >= max(4, more / 10) and columns >= 8 and np.abs(old - new).max() > 3 * VISIBLE)


def _is_undone(frames: Frames, frame: int) -> bool:
    """Whether two frames on either side of the step are alike, as they are around a flash."""
    first = max(frame - 1 - FLASH_FRAMES, min(frame - 1, frames.at(frame, -FLASH_SECONDS)))
    last = min(frame + FLASH_FRAMES, frames.at(frame, FLASH_SECONDS))
    step, mismatch = frames.steps[frame], frames.mismatch(frame - 1, frame)
    return any(
        frames.difference(before, after) < 0.4 * step or frames.mismatch(before, after) < 0.6 * min(mismatch, UNRELATED)
        for before in range(first, frame)
        for after in range(frame, min(last, before + FLASH_FRAMES + 1) + 1)
    )


@njit(cache=True, nogil=True)
def _levels(
    steps: NDArray[np.float64], starts: NDArray[np.intp], ends: NDArray[np.intp], rank: int
) -> NDArray[np.float64]:
    """For each step, the `rank`th largest of the others in its neighbourhood, or the least if they are too few."""
    levels, largest = np.zeros(len(steps)), np.empty(rank)
    for frame in range(len(steps)):
        largest[:], count = 0, 0
        for other in range(max(starts[frame], 1), ends[frame] + 1):
            if other != frame:
                step, count = steps[other], count + 1
                for position in range(rank):
                    largest[position], step = max(largest[position], step), min(largest[position], step)
        levels[frame] = largest[min(rank, count) - 1]
    return levels
