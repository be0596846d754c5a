"""Where one shot gives way to the next."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors.shots.cuts import cuts
from shotfind.engine.descriptors.shots.dissolves import dissolves
from shotfind.engine.descriptors.shots.frames import Frames, Pictures
from shotfind.engine.descriptors.shots.wipes import wipes

CONTEXT = 5.0  # seconds; what is said of a frame depends on no frame further from it
HOLD = 0.7  # seconds; a longer blank stretch is a shot of its own
INSTANT = 0.13  # seconds; a picture that is clean no longer than this, next to a gradual transition, is part of it
FLASH = 0.7  # seconds, at most

Kind = Literal["cut", "dissolve", "fade", "wipe"]


@dataclass(frozen=True, order=True)
class Transition:
    before: int  # the last clean frame of the shot before; -1 if the frames begin in a fade
    after: int  # the first clean frame of the shot after; the number of frames if they end in a fade
    kind: Kind


def transitions(times: NDArray[np.float64], pictures: Pictures) -> list[Transition]:
    """The transitions among small pictures shown at these rising times, in order. No two share an unclean frame."""
    if len(times) < 2:
        return []
    frames = Frames(times, pictures)
    parts = [
        *(Transition(*span, "cut") for span in cuts(frames)),
        *(Transition(*span, "dissolve") for span in dissolves(frames)),
        *(Transition(*span, "wipe") for span in wipes(frames)),
    ]
    groups: list[list[Transition]] = []
    for part in sorted(parts):
        if groups and _continues(frames, max(groups[-1], key=lambda earlier: earlier.after), part):
            groups[-1].append(part)
        else:
            groups.append([part])
    return [_to_the_ends(frames, whole) for group in groups if not _is_flash(frames, whole := _joined(frames, group))]


def _continues(frames: Frames, earlier: Transition, later: Transition) -> bool:
    """Whether two parts are one transition, with no shot between them."""
    first, last = earlier.after, later.before
    if first > last:
        return True
    shown = frames.seconds(first, last + 1)
    if earlier.kind == later.kind == "cut":
        if first == last and shown < INSTANT:
            return True
    elif shown < INSTANT and last - first < 5:
        return True
    return shown < HOLD and frames.is_blank((first + last) // 2, earlier.before)


def _joined(frames: Frames, parts: list[Transition]) -> Transition:
    before, after = parts[0].before, max(part.after for part in parts)
    if after - before == 1:
        return parts[0]
    faintest = before + int(frames.spreads[before : after + 1].argmin())
    if frames.is_blank(faintest, after if faintest == before else before):
        return Transition(before, after, "fade")
    return Transition(before, after, "wipe" if any(part.kind == "wipe" for part in parts) else "dissolve")


def _is_flash(frames: Frames, whole: Transition) -> bool:
    """Whether the picture turns brighter for a moment, and comes back."""
    before, after = whole.before, whole.after
    if after - before == 1 or frames.seconds(before, after) > FLASH:
        return False
    light = frames.cells[before : after + 1, 0].mean(axis=(1, 2))
    return bool(light.max() > max(light[0], light[-1]) + 10 and frames.mismatch(before, after) < 0.33)


def _to_the_ends(frames: Frames, whole: Transition) -> Transition:
    """Take in what is no shot at the very start or end: a brief blank, or the first instant of a gradual transition."""
    before, after, last = whole.before, whole.after, len(frames) - 1
    opens = frames.seconds(0, before + 1) < HOLD and frames.is_blank(before // 2, after)
    closes = frames.seconds(after, last) < HOLD and frames.is_blank((after + last + 1) // 2, before)
    if after - before > 1:
        opens, closes = (
            opens or frames.seconds(0, before + 1) < INSTANT,
            closes or frames.seconds(after - 1, last) < INSTANT,
        )
    if opens == closes:
        return whole
    return Transition(-1, after, "fade") if opens else Transition(before, last + 1, "fade")
