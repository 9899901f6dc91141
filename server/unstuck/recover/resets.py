"""When a limit ends, read from the words of an error.

A time counts only after a cue such as "resets" or "try again", so that the time at which an error
was logged is never taken for the time at which it ends.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from unstuck.text.durations import DAY_MS

# A time this recently past means now, not tomorrow: clocks differ, and an early try is cheap.
JUST_PAST_MS = 30 * 60_000
_FARTHEST_MS = 400 * DAY_MS

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_UNIT_MS = {
    "ms|msecs?|milliseconds?": 1,
    "s|secs?|seconds?": 1000,
    "m|mins?|minutes?": 60_000,
    "h|hrs?|hours?": 3_600_000,
    "d|days?": DAY_MS,
    "w|weeks?": 7 * DAY_MS,
}
_ABBREVIATIONS_BY_HOURS = {
    -10: "HST",
    -9: "AKST HDT",
    -8: "PST AKDT",
    -7: "PDT MST",
    -6: "MDT CST",
    -5: "CDT EST",
    -4: "EDT AST",
    -3: "ADT",
    0: "Z UTC GMT WET",
    1: "CET BST WEST",
    2: "CEST EET",
    3: "EEST MSK",
    5.5: "IST",
    8: "SGT HKT AWST",
    9: "JST KST",
    10: "AEST",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_ZONE_ALIASES = {
    "PT": "America/Los_Angeles",
    "PACIFIC": "America/Los_Angeles",
    "MT": "America/Denver",
    "CT": "America/Chicago",
    "ET": "America/New_York",
    "EASTERN": "America/New_York",
}

_CUE = re.compile(
    r"(?:(?<![a-z])(?:resets?|renews?|try (?:it )?again|retry(?:[ _-]?delay)?|wait|until|regain "
    r"access|available again|continu(?:e|ing) automatically)"
    r"|(?<=quota)reset(?:delay|timestamp)|(?=\|\d{10}))"
    r"(?:[ _\\\"':=|~-]|(?:at|in|on|after|for|about|around|approximately|less than|time|seconds)"
    r"(?![a-z]))*+",
    re.IGNORECASE,
)
_EPOCH = re.compile(r"(\d{10})(\d{3})?(?!\d)")
_BARE_SECONDS = re.compile(r"\d{1,8}(?![\d:/-]|\.\d| ?[a-z])", re.IGNORECASE)
_SPAN = re.compile(
    rf"(?:,? (?:and )?)?(\d{{1,9}}(?:\.\d+)?|an? |one ) ?({'|'.join(_UNIT_MS)})(?![a-z])",
    re.IGNORECASE | re.ASCII,
)
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?![\d:]| ?[ap]m)"
_YEAR = r"(?:,? (?P<year>\d{4}))?"
_PARTS = [
    re.compile(rf"(?:[ ,]|(?:at|on|next)\b)*+(?:{part})", re.IGNORECASE)
    for part in (
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)T?",
        r"(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{4})",
        rf"{_MONTH} {_DAY}{_YEAR}",
        rf"{_DAY} {_MONTH}{_YEAR}",
        r"(?P<relative>today|tomorrow)\b",
        rf"(?P<weekday>{'|'.join(_WEEKDAYS)})(?:[a-z]{{0,3}}day|s|rs?)?\b",
        r"(?P<clock>\d\d?(?::\d\d){0,2} ?[ap]\.?m\b\.?|\d\d?(?::\d\d){1,2}|noon|midnight)"
        r"(?:\.\d+)?",
    )
]
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?(?::(\d\d))? ?(?:([ap])\.?m\.?)?")
_ZONE_NAME = re.compile(r" ?\(([\w+/ -]{1,60})\)| ([A-Z][a-z]+/[\w/+-]+)| ?([A-Za-z]{1,7})\b")
_OFFSET = re.compile(r"(?: ?\(?(?:UTC|GMT)| ?(?=.\d\d:?\d\d))([+−-])(\d\d?)(?::?(\d\d))?(?!\d)")


def reset_time(message: str, now_ms: int, zone: tzinfo) -> int | None:
    """The first reset time in the message, never before now. `zone` is the default time zone."""
    text = " ".join(message.split())
    for cue in _CUE.finditer(text):
        rest = text[cue.end() : cue.end() + 200]
        with suppress(ValueError, OverflowError):
            moment = _counted(cue[0], rest, now_ms) or _on_the_calendar(rest, now_ms, zone)
            if moment is not None and moment < now_ms + _FARTHEST_MS:
                return max(moment, now_ms)
    return None


def next_time_of_day(text: str, now_ms: int, zone: tzinfo) -> int:
    """The next time after now at which the clock in `zone` reads "07:30" or "7am"."""
    try:
        clock = _clock(text.strip())
    except ValueError:
        raise ValueError(f"{text!r} is not a time of day; write it like 07:30 or 7am") from None
    days = _days_from(_local_date(now_ms, zone), 3)
    return min(moment for moment in _moments(days, clock, zone) if moment > now_ms)


def _counted(cue: str, text: str, now_ms: int) -> int | None:
    """A time given as a number: since the epoch, or from now."""
    if epoch := _EPOCH.match(text):
        return int(epoch[1]) * 1000 + int(epoch[2] or 0)
    total, position = 0.0, 0
    while span := _SPAN.match(text, position):
        unit = next(ms for names, ms in _UNIT_MS.items() if re.fullmatch(names, span[2].lower()))
        total += unit * (float(span[1]) if span[1][0].isdigit() else 1)
        position = span.end()
    if position:
        return now_ms + round(total)
    if re.search("(?i)after|seconds", cue) and (seconds := _BARE_SECONDS.match(text)):
        return now_ms + int(seconds[0]) * 1000
    return None


def _on_the_calendar(text: str, now_ms: int, local: tzinfo) -> int | None:
    """A date, a time of day or both, in either order, and then perhaps a zone."""
    fields: dict[str, str] = {}
    zone = local
    while part := next(filter(None, (each.match(text) for each in _PARTS)), None):
        found = {name: word.lower() for name, word in part.groupdict().items() if word}
        if found.keys() & fields.keys():
            break
        fields |= found
        text = text[part.end() :]
        zone = _named_zone(text, now_ms, local) or zone
    if not fields:
        return None
    clock = _clock(fields.get("clock", "midnight"))
    moments = sorted(_moments(_candidate_days(fields, _local_date(now_ms, zone)), clock, zone))
    # A date with no year that is a little past has passed; it does not mean next year.
    just_past = 30 * DAY_MS if "month" in fields else JUST_PAST_MS
    return next((each for each in moments if each >= now_ms - just_past), max(moments))


def _candidate_days(fields: dict[str, str], today: date) -> list[date]:
    if word := fields.get("month"):
        month = int(word) if word.isdigit() else _MONTHS.index(word) + 1
        years = [int(fields["year"])] if "year" in fields else range(today.year - 1, today.year + 2)
        days = []
        for year in years:
            with suppress(ValueError):
                days.append(date(year, month, int(fields["day"])))
        return days
    if "relative" in fields:
        return [today + timedelta(days=fields["relative"] == "tomorrow")]
    week = _days_from(today - timedelta(days=1), 9)
    return [day for day in week if fields.get("weekday") in (None, _WEEKDAYS[day.weekday()])]


def _clock(text: str) -> time:
    text = {"noon": "12:00", "midnight": "0:00"}.get(text.lower(), text.lower())
    clock = _CLOCK.fullmatch(text)
    if not clock or not (clock[2] or clock[4]):
        raise ValueError(text)
    hour, minute, second = (int(number or 0) for number in clock.group(1, 2, 3))
    if clock[4]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + (12 if clock[4] == "p" else 0)
    return time(hour, minute, second)


def _named_zone(text: str, now_ms: int, local: tzinfo) -> tzinfo | None:
    if offset := _OFFSET.match(text):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(size if offset[1] == "+" else -size)
    if not (named := _ZONE_NAME.match(text)):
        return None
    # A row break may have split the name.
    name = "".join(named.groups("")).removesuffix(" Time").replace(" ", "")
    name = _ZONE_ALIASES.get(name.upper(), name)
    if "/" in name:
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(name)
    # CST, IST and BST each mean several zones. The agent's own is the likeliest.
    here = datetime.fromtimestamp(now_ms / 1000, local)
    if name == here.tzname():
        return timezone(here.utcoffset() or timedelta())
    for hours, names in _ABBREVIATIONS_BY_HOURS.items():
        if name in names.split():
            return timezone(timedelta(hours=hours))
    return None


def _moments(days: Iterable[date], clock: time, zone: tzinfo) -> Iterator[int]:
    """An hour that the clocks repeat gives both times; one that they skip, the time after it."""
    for day in days:
        first = datetime.combine(day, clock, zone)
        yield round(first.timestamp() * 1000)
        yield round(max(first.timestamp(), first.replace(fold=1).timestamp()) * 1000)


def _local_date(now_ms: int, zone: tzinfo) -> date:
    return datetime.fromtimestamp(now_ms / 1000, zone).date()


def _days_from(first: date, count: int) -> list[date]:
    return [first + timedelta(days=offset) for offset in range(count)]
