"""Lengths of time, and a setting's time in words."""

DAY_MS = 24 * 3_600_000


def format_duration(ms: float) -> str:
    if ms >= 60_000 and ms % 60_000 == 0:
        return f"{ms / 60_000:.0f} min"
    return f"{ms / 1000:g} s"
