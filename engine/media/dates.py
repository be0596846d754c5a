"""The day of recording, from a file's name. Messengers strip a video's tags, and copying resets its date."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_YEAR, _MONTH, _DAY = r"(?P<year>(?:19|20)\d\d)", r"(?P<month>\d\d)", r"(?P<day>\d\d)"
_MONTH_NAME = f"(?P<month>{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)})"
_CLOCK = r"(?:[01]\d|2[0-3])[0-5]\d[0-5]\d"
PATTERNS = (
    rf"(?<!\d){_YEAR}(?P<gap>[-_. ]){_MONTH}(?P=gap){_DAY}(?!\d)",  # Screen Recording 2019-07-14 at 10.30.00
    rf"(?<![a-z\d]){_YEAR}{_MONTH}{_DAY}(?![a-z\d])",  # VID-20190714-WA0003
    rf"(?<!\d){_YEAR}[-_]?{_MONTH}{_DAY}[-_t]?{_CLOCK}(?:\d{{3}})?(?!\d)",  # VID20190714103000, 2019_0714_103000
    # Either of these two may be meant, so a name that fits both with different days gives none.
    rf"(?<!\d){_DAY}(?P<gap>[-_.]){_MONTH}(?P=gap){_YEAR}(?!\d)",
    rf"(?<!\d){_MONTH}(?P<gap>[-_.]){_DAY}(?P=gap){_YEAR}(?!\d)",
    rf"(?<![a-z]){_MONTH_NAME}[-_ ](?P<day>\d\d?),?[-_ ]{_YEAR}(?!\d)",  # Video Jul 14, 2019
    rf"(?<!\d)(?P<day>\d\d?)[-_ ]{_MONTH_NAME}[-_ ]{_YEAR}(?!\d)",
)
# iOS's screen recorder and WeChat count seconds or milliseconds. Elsewhere such a number may be anything.
UNIX_TIME = r"(?:rpreplay_final|mmexport|wx_camera_)(1\d{9})(?:\d{3})?(?!\d)"
_HINT = re.compile(rf"{_YEAR}|\d{{10}}")  # every pattern needs one of these, and most names have neither


def recording_day(tagged: str | None, path: str, changed: str) -> date:
    """A video whose tags do not say when it was recorded goes by a date in its name, or else by its file's date."""
    return date.fromisoformat(tagged) if tagged else date_in_name(path) or date.fromisoformat(changed)


def date_in_name(path: str | Path) -> date | None:
    """None unless the name can mean just one day, and that day has come."""
    if not _HINT.search(os.path.basename(path)):
        return None
    tomorrow = date.today() + timedelta(days=1)  # it is today in some time zone
    days = {day for day in _readings(Path(path).stem.lower()) if day <= tomorrow}
    day = days.pop() if len(days) == 1 else None
    return None if day == date(1970, 1, 1) else day  # a clock that was never set


def _readings(name: str) -> Iterator[date]:
    for seconds in re.findall(UNIX_TIME, name):
        yield date.fromtimestamp(int(seconds))
    for match in (match for pattern in PATTERNS for match in re.finditer(pattern, name)):
        month = match["month"]
        number = int(month) if month.isdigit() else [name[:3] for name in MONTHS].index(month[:3]) + 1
        with suppress(ValueError):
            yield date(int(match["year"]), number, int(match["day"]))
