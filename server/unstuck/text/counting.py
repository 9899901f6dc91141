"""A count with its noun, and a long list cut short."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(items: Sequence[str], most: int, between: str = ", ") -> str:
    shown = between.join(items[:most])
    return f"{shown} and {len(items) - most} more" if items[most:] else shown
