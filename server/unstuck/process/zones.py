"""The time zone in which an agent prints its times."""

from __future__ import annotations

import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

MACHINE_ZONE_FILE = Path("/etc/localtime")

_POSIX_RULE = re.compile(
    r"(?:[A-Za-z]{3,}|<[\w+-]{3,}>)[+-]?(?:[01]?\d|2[0-3])(?!\d)[\w<>+:,./-]*", re.ASCII
)


def local_zone(env: Mapping[str, str]) -> tzinfo:
    """The zone that `TZ` names, as a key, a file or a POSIX rule; else the machine's."""
    name = env.get("TZ")
    if name == "":
        return UTC
    return _named(name.removeprefix(":") if name else "") or _in_file(MACHINE_ZONE_FILE) or UTC


def _named(name: str) -> tzinfo | None:
    if name.startswith("/"):
        return _in_file(Path(name))
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return _from_rule(name) if _POSIX_RULE.fullmatch(name) else None


def _in_file(path: Path) -> tzinfo | None:
    with suppress(OSError, ValueError, struct.error):
        if path.is_file():
            with path.open("rb") as file:
                return ZoneInfo.from_file(file)
    return None


def _from_rule(rule: str) -> tzinfo | None:
    from dateutil import tz  # few set such a rule, so only they wait for the import

    with suppress(ValueError):
        # dateutil knows no names in angle brackets, and only the offsets matter here.
        return tz.tzstr(re.sub(r"<.*?>", "ZONE", rule), posix_offset=True)
    return None
