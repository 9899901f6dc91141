"""Prometheus metrics. Every label comes from a closed set, never from an id or a name.

The tallies are plain numbers until a scrape, so a server that nobody scrapes never loads
prometheus-client, and a scrape counts the stretches that are still running.
"""

from __future__ import annotations

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from itertools import product
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from unstuck.errors import Code, UnstuckError
from unstuck.shapes import Action, Actor, Attention, PromptKind, Snapshot, State

if TYPE_CHECKING:
    from prometheus_client import Metric

_CLIS = ("claude", "codex", "gemini", "other")
_STATES = tuple(State)
_BLOCKING = (Attention.PROMPT, Attention.ERROR, Attention.STALLED)
_PROMPT_OUTCOMES = (
    "approved_automatically",
    "approved_by_person",
    "answered_in_terminal",
    "denied",
    "gone",
)
_ANALYZER_OUTCOMES = ("ok", "failed", "over_budget")
_RECOVERY_STEPS = ("interrupt", "remind", "restart", "escalate", "dismiss", "repaint", "enter")
_DETECTION_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5)
_REQUEST_TIMEOUT_S = 10

log = logging.getLogger(__name__)


@frozen
class _Stretch:
    cli: str
    state: State
    attention: Attention | None
    since_ms: float


class _Tally:
    """A counter. Each series starts at 0, so that `increase()` sees its first event."""

    def __init__(self, name: str, about: str, **labels: Collection[str]) -> None:
        self.name, self.about, self.labels = f"unstuck_{name}", about, labels
        self.values: dict[tuple[str, ...], float] = dict.fromkeys(product(*labels.values()), 0.0)

    def add(self, *labels: str, amount: float = 1) -> None:
        if labels in self.values:
            self.values[labels] += amount
        else:
            # Counting must never break what it counts.
            log.error("%s has no series %s", self.name, labels)


class Metrics:
    def __init__(self, clock_ms: Callable[[], float] = lambda: time.monotonic() * 1000) -> None:
        self._clock_ms = clock_ms
        self._stretches: dict[str, _Stretch] = {}
        self._in_state = _Tally("state_seconds", "Time in each state.", cli=_CLIS, state=_STATES)
        self._blocked = _Tally(
            "blocked_seconds", "Time spent needing a person.", cli=_CLIS, reason=_BLOCKING
        )
        self._transitions = _Tally("transitions", "Changes of state.", cli=_CLIS, to=_STATES)
        self._prompts = _Tally(
            "prompts",
            "Prompts, by how they ended.",
            kind=list(PromptKind),
            outcome=_PROMPT_OUTCOMES,
        )
        self._steps = _Tally(
            "recovery_steps",
            "Recovery steps taken.",
            step=_RECOVERY_STEPS,
            by=("automation", "person"),
        )
        self._analyzer_calls = _Tally(
            "analyzer_calls", "Questions for the language model.", outcome=_ANALYZER_OUTCOMES
        )
        self._detections = dict.fromkeys((*_DETECTION_BUCKETS_S, float("inf")), 0)
        self._detection_seconds = 0.0

    def observe(self, snapshot: Snapshot, now_ms: float) -> None:
        cli = snapshot.cli_type if snapshot.cli_type in _CLIS else "other"
        state = snapshot.activity.state
        before = self._stretches.get(snapshot.agent_id)
        if before and before.state is not state:
            self._transitions.add(cli, state)
        self.forget(snapshot.agent_id, now_ms)
        self._stretches[snapshot.agent_id] = _Stretch(cli, state, snapshot.attention, now_ms)

    def forget(self, agent_id: str, now_ms: float) -> None:
        if agent_id in self._stretches:
            self._settle(agent_id, now_ms)
            del self._stretches[agent_id]

    def count_action(self, action: Action) -> None:
        """Counts recovery steps, and ignores answers to prompts."""
        if action.action in _RECOVERY_STEPS:
            self._steps.add(
                action.action, "person" if action.actor is Actor.PERSON else "automation"
            )

    def count_prompt(self, kind: PromptKind, outcome: str) -> None:
        self._prompts.add(kind, outcome)

    def count_analyzer_call(self, outcome: str) -> None:
        self._analyzer_calls.add(outcome)

    def observe_detection(self, seconds: float) -> None:
        self._detection_seconds += seconds
        for bound in self._detections:
            self._detections[bound] += seconds <= bound

    def text(self) -> str:
        from prometheus_client import CollectorRegistry, generate_latest

        registry = CollectorRegistry()
        registry.register(self)
        return generate_latest(registry).decode()

    def collect(self) -> Iterator[Metric]:
        """What a registry asks of a collector."""
        from prometheus_client import core

        now_ms = self._clock_ms()
        present: dict[tuple[str, State], int] = defaultdict(int)
        for agent_id, stretch in self._stretches.items():
            self._settle(agent_id, now_ms)
            present[stretch.cli, stretch.state] += 1
        agents = core.GaugeMetricFamily("unstuck_agents", "Agents now.", labels=("cli", "state"))
        for series in product(_CLIS, State):
            agents.add_metric(series, present[series])
        yield agents
        times = (self._in_state, self._blocked)
        for tally in (*times, self._transitions, self._prompts, self._steps, self._analyzer_calls):
            counter = core.CounterMetricFamily(tally.name, tally.about, labels=list(tally.labels))
            for labels, value in tally.values.items():
                counter.add_metric(labels, value)
            yield counter
        yield core.HistogramMetricFamily(
            "unstuck_detection_latency_seconds",
            "Time from a prompt's output to its detection.",
            buckets=[(str(le).replace("inf", "+Inf"), n) for le, n in self._detections.items()],
            sum_value=self._detection_seconds,
        )

    def _settle(self, agent_id: str, now_ms: float) -> None:
        """Add the running stretch to the totals, and start it again from now."""
        stretch = self._stretches[agent_id]
        now_ms = max(now_ms, stretch.since_ms)
        seconds = (now_ms - stretch.since_ms) / 1000
        self._in_state.add(stretch.cli, stretch.state, amount=seconds)
        if stretch.attention in _BLOCKING:
            self._blocked.add(stretch.cli, stretch.attention, amount=seconds)
        self._stretches[agent_id] = evolve(stretch, since_ms=now_ms)


async def serve_metrics(metrics: Metrics, port: int) -> asyncio.Server:
    """Serve `/metrics` on loopback. prometheus-client's own server would start threads."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        unusable = (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError)
        with closing(writer), suppress(*unusable):
            async with asyncio.timeout(_REQUEST_TIMEOUT_S):
                writer.write(_response(metrics, await reader.readuntil(b"\r\n\r\n")))
                await writer.drain()

    try:
        return await asyncio.start_server(answer, "127.0.0.1", port)
    except (OSError, OverflowError) as error:
        cause = f"could not serve metrics on port {port}: {error}"
        raise UnstuckError(Code.COULD_NOT_START, cause) from None


def _response(metrics: Metrics, request: bytes) -> bytes:
    method, _, rest = request.partition(b" ")
    path = rest.partition(b" ")[0].partition(b"?")[0]
    if method not in (b"GET", b"HEAD"):
        status, text = "405 Method Not Allowed", "Use GET.\n"
    elif path != b"/metrics":
        status, text = "404 Not Found", "The metrics are at /metrics.\n"
    else:
        status, text = "200 OK", metrics.text()
    body = text.encode()
    head = (
        f"HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
        f"Content-Length: {len(body)}\r\nAllow: GET, HEAD\r\nConnection: close\r\n\r\n"
    )
    return head.encode() + (b"" if method == b"HEAD" else body)
