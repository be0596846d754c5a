"""A video's scenes by time. The key-frame that is nearest to a time may lie across a cut from it."""

from bisect import bisect_right

from shotfind.engine import FRAME_TOLERANCE, IndexedVideo
from shotfind.tui.state.compaction import scene_bounds


def key_frame_at(video: IndexedVideo, time: float) -> int:
    """The nearest one of the scene that is on show then. A transition counts to the scene before it."""
    after = min(bisect_right(video.times, time), len(video) - 1)
    if after and video.cuts[after]:
        return after if video.scene(after)[0] <= time + FRAME_TOLERANCE else after - 1
    return video.index_at(time)


def scene_at(video: IndexedVideo, time: float) -> tuple[float, float]:
    return video.scene(key_frame_at(video, time))


def next_cut(video: IndexedVideo, time: float) -> float:
    """When the next scene starts; after the last, the video's end."""
    bounds = scene_bounds(video)
    first = bounds[bisect_right(bounds, key_frame_at(video, time))]
    return video.scene(first)[0] if first < len(video) else video.duration


def previous_cut(video: IndexedVideo, time: float) -> float:
    """When this scene starts, or from its first frame, the one before."""
    before = time - 3 * FRAME_TOLERANCE
    start = scene_at(video, before)[0]
    return start if start < time - FRAME_TOLERANCE else 0.0
