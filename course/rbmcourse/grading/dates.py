"""Dates and lengths of time as people and platforms write them, in any language.

The gradebook keeps times in UTC, with no zone attached. dateparser is slow to load,
so it is imported only when it is needed.
"""

import contextlib
import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache

from rbmcourse.errors import CourseError

_ALL_NUMBERS = re.compile(r"(?<![\d/.-])(\d\d?)[/.-](\d\d?)[/.-]\d\d")


@lru_cache(10_000)
def read_date(text: str) -> datetime | None:
    """None if it is no whole date, or if its day and month could be swapped."""
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text.strip())
    if numbers := _ALL_NUMBERS.search(text):
        first, second = map(int, numbers.groups())
        if first != second and max(first, second) <= 12:
            return None
    if len(text) > 100 or not re.search(r"\d{4}", text):
        return None
    import dateparser

    settings = {"PARSERS": ["absolute-time"], "STRICT_PARSING": True}
    return dateparser.parse(text, settings=settings)


@lru_cache(10_000)
def read_duration(text: str, languages: tuple[str, ...]) -> timedelta | None:
    import dateparser

    now = datetime(2003, 1, 1)  # Any date would do that follows no leap year.
    settings = {"PARSERS": ["relative-time"], "RELATIVE_BASE": now, "TIMEZONE": "UTC"}
    then = dateparser.parse(text, languages=list(languages), settings=settings)
    return now - then if then else None


def read_due_date(text: str, zone: tzinfo) -> datetime:
    """In UTC. A date with no time means its last minute."""
    due = read_date(re.sub(r"(?<=\d) ?h ?(?=\d\d)", ":", text))
    if not due:
        raise CourseError(
            f'--due {text!r} is not one clear date. Write it as "2027-01-20 23:59".'
        )
    has_time = re.search(r"(?i)\d(:| ?h ?)\d\d|\d ?[ap]\.?m\b", text)
    if not has_time:
        due = due.replace(hour=23, minute=59)
    return to_utc(due, zone)


def to_utc(time: datetime, zone: tzinfo) -> datetime:
    """`zone` is used if the time names none."""
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def in_words(utc: datetime, zone: tzinfo) -> str:
    return f"{utc.replace(tzinfo=UTC).astimezone(zone):%A %Y-%m-%d at %H:%M %Z}"
