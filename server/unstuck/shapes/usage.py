"""What an agent has spent, and how much of a subscription is left."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import astuple, frozen

COST_DIGITS = 8


@frozen
class Usage:
    """What the CLI has recorded of its requests, with those of subagents. Null is not known."""

    input_tokens: int | None = None
    """Without what was read from a cache."""
    cached_tokens: int | None = None
    """Input that was read from a cache."""
    output_tokens: int | None = None
    """With reasoning."""
    cost_usd: float | None = None
    """The CLI's own figure. On a subscription, it is what the API would have charged."""


@frozen
class TaskUsage:
    """What one task has spent, in all its turns."""

    task: int
    """The task's number."""
    usage: Usage | None
    """Null if nothing is known."""


@frozen
class QuotaWindow:
    """One of a subscription's allowances."""

    name: str
    """Such as `5-hour` or `weekly`."""
    used_percent: float
    """How much of it is used."""
    resets_at: int | None
    """When it begins anew. From then on, don't show it."""


@frozen
class Quota:
    """A subscription as one agent last saw it. Show only the newest for each `cliType`."""

    cli_type: str
    """The CLI that told."""
    measured_at: int
    """When it told."""
    windows: tuple[QuotaWindow, ...]
    """Its allowances."""


def total_of(parts: Iterable[Usage | None]) -> Usage | None:
    """A figure is known if any part knows it."""
    rows = [astuple(part) for part in parts if part]
    columns = ([it for it in column if it is not None] for column in zip(*rows, strict=True))
    return Usage(*(round(sum(it), COST_DIGITS) if it else None for it in columns)) if rows else None
