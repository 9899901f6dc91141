"""The time zone in which an agent prints its times."""

from __future__ import annotations

import io
import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

MACHINE_ZONE_FILE = Path("/etc/localtime")

_POSIX_RULE = re.compile(r"(?:[A-Za-z]{3,}|<[\w+-]{3,}>)[+-]?\d[\w<>+:,./-]*", re.ASCII)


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
    """A zone file may end in a POSIX rule, so an empty one gets `zoneinfo` to read the rule."""
    one_unused_offset = struct.pack(">6l", 0, 0, 0, 0, 1, 1) + bytes(7)
    section = b"TZif2" + bytes(15) + one_unused_offset
    with suppress(ValueError):
        return ZoneInfo.from_file(io.BytesIO(section * 2 + f"\n{rule}\n".encode()))
    return None
