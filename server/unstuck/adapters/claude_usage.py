"""Claude Code's usage. Its transcripts have the tokens, and only a plugin learns cost and quota."""

from collections.abc import Iterator
from pathlib import Path

from unstuck.adapters.usage import PLUGIN_LOG, UsageFormat, figure, moment, tokens, window
from unstuck.core.spending import Cap, Entry
from unstuck.parsing.convert import Json
from unstuck.shapes.usage import QuotaWindow, Usage

_WINDOWS = {"five_hour": "5-hour", "seven_day": "weekly"}


def _read(record: Json, file: Path) -> Entry | None:
    at = moment(record["timestamp"])
    if file.name == PLUGIN_LOG:
        cost = figure(record["cost"])
        told = ((it["kind"], it["percentUsed"], it.get("resetsAt")) for it in record["rateLimits"])
        windows = tuple(_window(*each) for each in told)
        return Entry(at, Usage(cost_usd=cost) if cost else None, windows)
    if (limit := record.get("quotaLimits")) and limit["status"] == "rejected":
        return Entry(at, windows=(_window(limit["rateLimitType"], 100, limit["resetsAt"]),))
    if record["type"] == "assistant":
        return Entry(at, _usage(record["message"]["usage"]), key=str(record["message"]["id"]))
    # A compaction, or another request that is no part of the conversation.
    return Entry(at, _usage(record["attachment"]["came"]["usage"]), key=str(record["uuid"]))


def _usage(counts: Json) -> Usage | None:
    cached = counts.get("cache_read_input_tokens")
    whole = (
        counts["input_tokens"] + (counts.get("cache_creation_input_tokens") or 0) + (cached or 0)
    )
    return tokens(whole, cached, counts["output_tokens"])


def _window(kind: str, percent: object, resets: object) -> QuotaWindow:
    for its, ours in _WINDOWS.items():
        kind = kind.replace(its, ours)
    return window(kind.replace("_", " "), percent, resets)


def _subagent_files(transcript: Path) -> Iterator[Path]:
    return (transcript.with_suffix("") / "subagents").rglob("*.jsonl*")


USAGE = UsageFormat(_read, (b'"usage"', b'"rateLimits"'), _subagent_files, tuple(Cap))
