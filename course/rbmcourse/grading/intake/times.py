"""Reading a time of submission, or a due date."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import tz

_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::[\d.]+)?) "
    r"?(?:([-+]\d\d(?::?\d\d)?|Z)|([A-Za-z][\w/]+))?"
)


def read_time(text: str, home: str = "") -> datetime | None:
    """The time in UTC, with no zone attached, or None if the text is unclear.

    An abbreviation may be ambiguous: CST is in Chicago and in China. Then the zone
    `home` decides, or else this machine's.
    """
    if match := _TIME.fullmatch(text.strip()):
        clock, offset, name = match.groups()
        with contextlib.suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(clock + (offset or ""))
            if zone := moment.tzinfo or _zone(name or "UTC", moment.year, home):
                return moment.replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)
    return None


def _zone(name: str, year: int, home: str) -> tzinfo | None:
    if name == "UTC" or "/" in name:
        return tz.gettz(name)
    for zone in filter(None, [tz.gettz(home), tz.tzlocal()]):
        if offsets := _abbreviations([zone], year).get(name):
            return timezone(min(offsets))
    offsets = _all_abbreviations(year).get(name.upper())
    if not offsets:
        return tz.gettz(name)
    return timezone(min(offsets)) if len(offsets) == 1 else None


def _abbreviations(
    zones: Iterable[tzinfo], year: int
) -> dict[str | None, set[timedelta]]:
    """What these zones call their times, in winter and in summer."""
    found = defaultdict(set)
    for zone in zones:
        for month in (1, 7):
            moment = datetime(year, month, 15, tzinfo=zone)
            found[moment.tzname()].add(moment.utcoffset() or timedelta())
    return found


@cache
def _all_abbreviations(year: int) -> dict[str | None, set[timedelta]]:
    return _abbreviations(map(ZoneInfo, available_timezones()), year)
