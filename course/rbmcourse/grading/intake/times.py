"""Reading a time of submission, or a due date."""

import contextlib
import re
import time
from datetime import UTC, datetime

from dateutil import tz

_TIME = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::[\d.]+)?) ?(?:([-+]\d\d:?\d\d|Z)|([A-Za-z][\w/]+))?")


def read_time(text: str) -> datetime | None:
    """In UTC, without a zone, as the gradebook keeps times. None if it does not say one time for sure."""
    if match := _TIME.fullmatch(text.strip()):
        clock, offset, name = match.groups()
        with contextlib.suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(clock + (offset or ""))
            zone = tz.tzlocal() if name in time.tzname and name != "UTC" else tz.gettz(name or "UTC")
            if zone:
                return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)
    return None
