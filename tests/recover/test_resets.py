from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuck.recover.resets import next_time_of_day, reset_time

NOW = "2026-10-07T10:00Z"  # A Wednesday.


def ms(moment):
    return round(datetime.fromisoformat(moment).timestamp() * 1000)


def check(message, expected, now=NOW, zone="UTC"):
    assert reset_time(message, ms(now), ZoneInfo(zone)) == (expected and ms(expected))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("You've hit your session limit · resets 3pm (Europe/Berlin)", "2026-10-07T13:00Z"),
        ("5-hour limit reached ∙ resets 3pm", "2026-10-07T15:00Z"),
        ("Your limit will reset at 9am (America/New_York).", "2026-10-07T13:00Z"),
        ("resets 3pm (America/\n   Argentina/Buenos_Aires)", "2026-10-07T18:00Z"),
        ("resets 3pm (America/Port-au-Prince)", "2026-10-07T19:00Z"),
        ("resets 3pm (Etc/GMT+2)", "2026-10-07T17:00Z"),
        ("resets 3pm (UTC)", "2026-10-07T15:00Z"),
        ("resets 3pm (Mars/Olympus)", "2026-10-07T15:00Z"),
        ("resets 3pm (/etc/passwd)", "2026-10-07T15:00Z"),
        ("resets 2am (Asia/Tokyo)", "2026-10-07T17:00Z"),
        ("resets 12am", "2026-10-08T00:00Z"),
        ("resets 12:30pm", "2026-10-07T12:30Z"),
        ("resets at midnight Pacific time", "2026-10-08T07:00Z"),
        ("resets at 5 p.m. PT", "2026-10-08T00:00Z"),
        ("resets Oct 9 at 5:30am", "2026-10-09T05:30Z"),
        ("resets Oct 9, 5pm (Asia/Calcutta)", "2026-10-09T11:30Z"),
        ("resets Jan 2, 2027, 3pm", "2027-01-02T15:00Z"),
        ("resets Jan 2 at 3pm", "2027-01-02T15:00Z"),
        ("resets November 1", "2026-11-01T00:00Z"),
        ("resets Mon 12:00am", "2026-10-12T00:00Z"),
        ("resets Wednesday at 8am", "2026-10-14T08:00Z"),
        ("resets Fri, Oct 9 at 5am", "2026-10-09T05:00Z"),
        ("resets tomorrow at 3pm", "2026-10-08T15:00Z"),
        ("(resets 14:32 on 9 Oct)", "2026-10-09T14:32Z"),
        ("You’ve hit your usage limit. Try again at Dec 26th, 2026 3:04 PM.", "2026-12-26T15:04Z"),
        ("purchase more credits or try again\n  at 3:04 PM.", "2026-10-07T15:04Z"),
        ("Access resets at 3:04\u202fPM PST.", "2026-10-07T23:04Z"),
        ("Access resets at 3:04 PM PDT.", "2026-10-07T22:04Z"),
        ("Access resets at 8:00 PM GMT+5:30.", "2026-10-07T14:30Z"),
        ("Access resets at 8:00 AM GMT-3.", "2026-10-07T11:00Z"),
        ("You will regain access on 2026-11-01 at 00:00 UTC.", "2026-11-01T00:00Z"),
        ("limit resets at 2026-10-07T12:00:30.5Z", "2026-10-07T12:00:30Z"),
        ("blocked until 2026-10-07 18:00:00+02:00", "2026-10-07T16:00Z"),
        ("reset at 2026-10-07T08:00:00-0700", "2026-10-07T15:00Z"),
        ('"quotaResetTimeStamp": "2026-10-07T12:00:00Z"', "2026-10-07T12:00Z"),
        ("Retry-After: Wed, 07 Oct 2026 11:28:00 GMT", "2026-10-07T11:28Z"),
        ("Claude AI usage limit reached|1791374400", "2026-10-07T12:00Z"),
        ("limit|1791374400000", "2026-10-07T12:00Z"),
        ('{"type":"usage_limit_reached","resets_at":1791374400}', "2026-10-07T12:00Z"),
        (
            "2026-10-07 09:59:01 rate limit; try again later, or at least wait until 11:00",
            "2026-10-07T11:00Z",
        ),
    ],
)
def test_a_time_on_the_calendar(message, expected):
    check(message, expected)


@pytest.mark.parametrize(
    ("message", "seconds"),
    [
        ("try again in 2 days 3 hours", 183_600),
        ("Try again in 1 day, 2 hours and 5 minutes.", 93_900),
        ("try again in less than a minute", 60),
        ("try again in about an hour", 3600),
        ("Please try again in 1m30.5s.", 90.5),
        ("Please try again in 250ms.", 0.25),
        ("Please retry in 34.5s.", 34.5),
        ("Please retry in 7.123456789123s.", 7.123),
        ("Your quota will reset after 1h2m3s.", 3723),
        ("Your quota will reset after 0s.", 0),
        ("Suggested retry after 60s.", 60),
        ("Limit reached, resets in 3h 5m", 11_100),
        (r"\"retryDelay\": \"34s\"", 34),
        ('"quotaResetDelay": "2h0m1.5s"', 7201.5),
        ('"resets_in_seconds": 900', 900),
        ("Retry-After: 120", 120),
        ("Please wait 30 seconds before trying again", 30),
    ],
)
def test_a_span_from_now(message, seconds):
    assert reset_time(message, 10**12, ZoneInfo("UTC")) == 10**12 + round(seconds * 1000)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "429 Too Many Requests",
        "Try again later.",
        "Worked for 11s · done 2:44 AM",
        "2026-10-07T12:00:00Z rate limit of 30000 tokens per 1 min",
        "connection reset by peer at 10:30",
        "retrying in 4s · attempt 1/10",
        "retry 3 of 5",
        "retry after 3 attempts",
        "presets 3pm",
        "resets 25:00",
        "resets 13pm",
        "resets Feb 30 at 3pm",
        "resets 2026-00-01",
        "resets in 99999 days",
        "resets Jan 1, 9999",
    ],
)
def test_no_time(message):
    check(message, None)


@pytest.mark.parametrize(
    ("message", "now", "zone", "expected"),
    [
        ("resets 3pm", NOW, "America/Los_Angeles", "2026-10-07T22:00Z"),
        ("resets 10am", "2026-10-07T10:02Z", "UTC", "2026-10-07T10:02Z"),
        ("resets 11:59pm", "2026-10-08T00:03Z", "UTC", "2026-10-08T00:03Z"),
        ("resets 9am", NOW, "UTC", "2026-10-08T09:00Z"),
        ("resets Oct 6 at 9am", NOW, "UTC", NOW),
        ("resets Dec 31 at 11pm", "2027-01-01T00:10Z", "UTC", "2027-01-01T00:10Z"),
        ("resets Feb 29 at 1am", "2028-02-25T00:00Z", "UTC", "2028-02-29T01:00Z"),
        ("limit reached|1700000000", NOW, "UTC", NOW),
        ("resets at 8 PM CST", NOW, "Asia/Shanghai", "2026-10-07T12:00Z"),
        ("resets at 8 PM CST", NOW, "UTC", "2026-10-08T02:00Z"),
        # Berlin's clocks go back on 25 October and forward on 29 March.
        ("resets 9am", "2026-10-24T20:00Z", "Europe/Berlin", "2026-10-25T08:00Z"),
        ("resets 2:10am", "2026-10-24T20:00Z", "Europe/Berlin", "2026-10-25T00:10Z"),
        ("resets 2:10am", "2026-10-25T00:55Z", "Europe/Berlin", "2026-10-25T01:10Z"),
        ("resets 2:30am", "2026-03-28T20:00Z", "Europe/Berlin", "2026-03-29T01:30Z"),
    ],
)
def test_zones_and_times_that_have_passed(message, now, zone, expected):
    check(message, expected, now, zone)


WORDS = "resets at in 3pm 0:00 99:99 Oct 31 0 0001 9999-12-31 GMT+99 (a/b) (../x) 5h Mon , | ſ İ"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=7))
def test_any_words_give_nothing_or_a_time_ahead(words):
    moment = reset_time("resets " + " ".join(words), ms(NOW), ZoneInfo("Asia/Tokyo"))
    assert moment is None or moment >= ms(NOW)


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("07:30", NOW, "2026-10-08T05:30Z"),
        (" 7 AM ", NOW, "2026-10-08T05:00Z"),
        ("7:15pm", NOW, "2026-10-07T17:15Z"),
        ("noon", NOW, "2026-10-08T10:00Z"),
        ("7am", "2026-10-24T20:00Z", "2026-10-25T06:00Z"),
    ],
)
def test_next_time_of_day(text, now, expected):
    assert next_time_of_day(text, ms(now), ZoneInfo("Europe/Berlin")) == ms(expected)


@pytest.mark.parametrize("text", ["", "7", "24:00", "7:60", "0am", "soon", "7am sharp"])
def test_what_is_no_time_of_day(text):
    with pytest.raises(ValueError, match="not a time of day; write it like 07:30"):
        next_time_of_day(text, 0, ZoneInfo("UTC"))
