"""What a copy's anchors say together, which none says alone.

Every recording from a fixed camera agrees with every other in nearly all of its pixels. Only a copy also shares what
moves. Where nothing does, or the whole picture drifts, the pixels cannot tell one moment from another.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np

from shotfind.engine.similar.segments import geometry
from shotfind.engine.similar.segments.changes import changes
from shotfind.engine.similar.segments.geometry import Picture

Evidence = Literal["same", "unsure", "other"]

FEWEST, MOST = 3, 10  # anchors of one scene that are judged together
_SLIGHT, _FIXED = 0.008, 0.35  # shares of the picture that change: more than compression does, less than a pan
_SHARED, _UNSHARED = 0.5, 0.4  # correlations of changes
_SAME_MOMENT = 0.25  # seconds between samples, up to which one of them shows what a key-frame does
_DRIFT = 0.7  # the likeness of the first and the last picture, once a pan is undone


def evidence(copies: Sequence[Picture], sources: Sequence[Picture], step: float) -> Evidence:
    """Of pictures from one scene, on one grid. `step` is the time between the query's samples."""
    if len(copies) < FEWEST:
        return "unsure"
    found = changes(copies, sources, np.zeros(len(copies), np.int64))
    if found.between_stills:
        return "unsure"
    if found.share < _FIXED and found.correlation < _SHARED:
        is_other = found.share > _SLIGHT and found.correlation < _UNSHARED and step <= _SAME_MOMENT
        return "other" if is_other else "unsure"
    first, last = sources[0], sources[-1]
    in_place = geometry.agreements([first], [last], np.eye(2, 3, dtype=np.float32)).item()
    return "unsure" if geometry.likeness(first, last) > max(_DRIFT, in_place + 0.1) else "same"
