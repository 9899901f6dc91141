"""What an agent has spent, as plain data that outlives its server and its CLI, and in words."""

from __future__ import annotations

from enum import StrEnum

from attrs import frozen

from unstuck.settings import Settings
from unstuck.shapes.usage import Quota, QuotaWindow, Usage


class Cap(StrEnum):
    """By the name of its setting."""

    TOKENS = "maxTokens"
    COST = "maxCostUsd"
    QUOTA = "maxQuotaPercent"

    @property
    def measure(self) -> str:
        return self.name.lower()


def caps_of(settings: Settings) -> dict[Cap, float]:
    values = (settings.max_tokens, settings.max_cost_usd, settings.max_quota_percent)
    return {cap: value for cap, value in zip(Cap, values, strict=True) if value is not None}


@frozen
class TranscriptFile:
    path: str
    conversation: str | None
    since: int
    """What it has from before this time is not the agent's."""
    offset: int = 0


@frozen
class Bookmark:
    """How far the CLI's records have been read."""

    transcripts: tuple[TranscriptFile, ...] = ()
    counted: str = ""
    """The latest responses, as JSON that only `adapters/usage.py` reads."""
    read_at: int = 0


@frozen
class Spending:
    total: Usage | None = None
    quota: Quota | None = None
    bookmark: Bookmark = Bookmark()
    """Saved in one piece with `total`, so that nothing is counted twice."""
    answered_by: str | None = None
    """The last CLI to have had answers, and so its chance to report their cost and its quota."""
    inherited: Usage | None = None
    """The total at the last handover. It does not show that the present CLI reports anything."""
    cut_turn: int | None = None
    """The turn that was running in `unattended` when a cap was reached."""


@frozen
class Entry:
    """What one record of a CLI says."""

    at: int
    usage: Usage | None = None
    windows: tuple[QuotaWindow, ...] = ()
    key: str | None = None
    """The same in every record of one response."""
    error: str | None = None
    """Why a request failed, from a CLI that may retry it without showing that."""
    call_made: str | None = None
    call_returned: str | None = None
    """A call's id, from a CLI that may hand a command back to its model while it still runs."""


class UsageReads:
    """What the core asks of whoever reads the CLI's records. A replay reads nothing."""

    is_awaited = False
    """A turn has ended, and its last records have not been read yet."""

    def note_turn_ended(self) -> None:
        """Sets `is_awaited`, if there is anything to read."""


def end_of_limit(quota: Quota | None, at: int) -> int | None:
    """When the last of the windows resets that are full at that time."""
    full = (each for each in open_windows(quota, at) if each.used_percent >= 100)
    return max((each.resets_at or 0 for each in full), default=0) or None


def tokens_of(usage: Usage | None) -> int | None:
    """Input and output, as `maxTokens` counts them."""
    if usage is None or usage.input_tokens is usage.output_tokens is None:
        return None
    return (usage.input_tokens or 0) + (usage.output_tokens or 0)


def open_windows(quota: Quota | None, now: float) -> list[QuotaWindow]:
    windows = quota.windows if quota else ()
    return [each for each in windows if each.resets_at is None or each.resets_at > now]


def in_brief(usage: Usage | None, unit: str = " tokens") -> str:
    """Such as `12.3k tokens · $0.42`. Empty if nothing is known."""
    tokens, cost = tokens_of(usage), usage.cost_usd if usage else None
    return " · ".join(
        filter(None, (short_count(tokens) + unit if tokens else "", dollars(cost) if cost else ""))
    )


def in_full(usage: Usage | None) -> str:
    usage = usage or Usage()
    counts = {"in": usage.input_tokens, "out": usage.output_tokens, "cached": usage.cached_tokens}
    parts = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count is not None)
    return f"{in_brief(usage)} ({parts})" if parts else in_brief(usage)


def short_count(count: int) -> str:
    if count < 10_000:
        return f"{count:,}"
    return f"{count / 1000:.1f}k" if count < 999_950 else f"{count / 1_000_000:,.2f}M"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.01 else f"${amount:.4f}"


def cap_text(cap: Cap, value: float) -> str:
    texts = {
        Cap.TOKENS: f"{value:,.0f} tokens",
        Cap.COST: dollars(value),
        Cap.QUOTA: f"{value:g}% of its quota",
    }
    return texts[cap]
