"""A time in a video, as people type it."""

import re
import unicodedata

from shotfind.engine import ShotfindError
from shotfind.tui.printable import exact_clock

EXAMPLES = "1:23, 83.5, 1:02:03.4, +5s, -2 or 50%"
_NUMBER = r"(\d+\.?\d*|\.\d+)"
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:\.\d*)?)")
_UNITS = re.compile(rf"(?=.)(?:{_NUMBER}h)?(?:{_NUMBER}m(?:in)?)?(?:{_NUMBER}s?)?")
_SHARE = re.compile(rf"{_NUMBER}%")
_ROUNDING = 0.001  # seconds; lengths are shown to this


def typed_time(text: str, now: float, duration: float) -> float:
    """Seconds into the video. With a sign it counts from `now`, and stops at either end."""
    plain = unicodedata.normalize("NFKC", text).lower().replace(",", ".").replace("−", "-").strip()
    sign = {"+": 1, "-": -1}.get(plain[:1], 0)
    seconds = _seconds(re.sub(r"(?<![\d.])\s+|\s+(?![\d.])", "", plain[abs(sign) :]), duration)
    if seconds is None:
        raise ShotfindError(f"{text.strip()!r} is no time: type it like {EXAMPLES}")
    if not sign and seconds > duration + _ROUNDING:
        raise ShotfindError(f"{text.strip()} is past the end, which is at {exact_clock(duration)}")
    return min(max(now + sign * seconds if sign else seconds, 0), duration)


def _seconds(text: str, duration: float) -> float | None:
    if share := _SHARE.fullmatch(text):
        return float(share[1]) / 100 * duration
    if parts := _CLOCK.fullmatch(text) or _UNITS.fullmatch(text):
        hours, minutes, seconds = map(float, parts.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    return None
