"""Prometheus metrics. Every label comes from a closed set, never from an id or a name."""

from __future__ import annotations

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from itertools import product
from typing import TYPE_CHECKING

from attrs import astuple, define

from unstuck.errors import Code, UnstuckError
from unstuck.profiles.loading import GENERAL, NAMES
from unstuck.shapes import Actor, Attention, PromptKind, State
from unstuck.shapes.actions import RECOVERY_STEPS, Action
from unstuck.shapes.snapshot import Snapshot
from unstuck.shapes.usage import Usage

if TYPE_CHECKING:
    from prometheus_client import Metric

_CLIS = NAMES
_STATES = tuple(State)
_KINDS = tuple(PromptKind)
_BLOCKING = (Attention.PROMPT, Attention.ERROR, Attention.STALLED)
_PROMPT_OUTCOMES = (
    "approved_automatically",
    "approved_by_person",
    "answered_in_terminal",
    "denied",
    "gone",
)
_ANALYZER_OUTCOMES = ("ok", "failed", "over_budget")
_STEPS = (*RECOVERY_STEPS, "escalate")
_TOKEN_KINDS = ("input", "cached", "output")
_RECOVERY_ACTORS = ("automation", "person")
_DETECTION_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5)
_REQUEST_TIMEOUT_S = 10

log = logging.getLogger(__name__)


@define
class _Period:
    """The time since an agent's last change, which is not in the counters yet."""

    cli: str
    state: State
    attention: Attention | None
    since_ms: float


class _Counts:
    """A counter for each combination of labels. All start at 0, so `increase()` sees each event."""

    def __init__(self, name: str, about: str, **labels: Collection[str]) -> None:
        self.name, self.about, self.labels = f"unstuck_{name}", about, list(labels)
        self.series = dict.fromkeys(product(*labels.values()), 0.0)

    def add(self, *labels: str, amount: float = 1) -> None:
        if labels in self.series:
            self.series[labels] += amount
        else:
            # Counting must never break what it counts.
            log.error("a counter has no series %s", labels)


class Meters:
    """A custom collector of prometheus-client, which is loaded only if somebody asks for `text`."""

    def __init__(self, clock_ms: Callable[[], float] = lambda: time.monotonic() * 1000) -> None:
        self._clock_ms = clock_ms
        self._periods: dict[str, _Period] = {}
        self._in_state = _Counts("state_seconds", "Time in each state.", cli=_CLIS, state=_STATES)
        self._blocked = _Counts(
            "blocked_seconds", "Time spent needing a person.", cli=_CLIS, reason=_BLOCKING
        )
        self._transitions = _Counts("transitions", "Changes of state.", cli=_CLIS, to=_STATES)
        self._prompts = _Counts(
            "prompts", "Prompts, by how they ended.", kind=_KINDS, outcome=_PROMPT_OUTCOMES
        )
        self._steps = _Counts(
            "recovery_steps", "Recovery steps taken.", step=_STEPS, by=_RECOVERY_ACTORS
        )
        self._analyzer_calls = _Counts(
            "analyzer_calls", "Questions for the language model.", outcome=_ANALYZER_OUTCOMES
        )
        self._tokens = _Counts("tokens", "Tokens that CLIs recorded.", cli=_CLIS, kind=_TOKEN_KINDS)
        self._cost = _Counts("cost_usd", "Money that CLIs reported.", cli=_CLIS)
        self._detected_within = dict.fromkeys((*_DETECTION_BUCKETS_S, math.inf), 0)
        self._detection_seconds = 0.0

    def observe(self, snapshot: Snapshot, now_ms: float) -> None:
        cli = snapshot.cli_type if snapshot.cli_type in _CLIS else GENERAL
        state = snapshot.activity.state
        before = self._periods.get(snapshot.agent_id)
        if before and before.state is not state:
            self._transitions.add(cli, state)
        self.forget(snapshot.agent_id, now_ms)
        self._periods[snapshot.agent_id] = _Period(cli, state, snapshot.attention, now_ms)

    def forget(self, agent_id: str, now_ms: float) -> None:
        if period := self._periods.pop(agent_id, None):
            self._count_period(period, now_ms)

    def count_action(self, action: Action) -> None:
        """Counts recovery steps, and ignores answers to prompts."""
        if action.action in _STEPS:
            by = "person" if action.actor is Actor.PERSON else "automation"
            self._steps.add(action.action, by)

    def count_prompt(self, kind: PromptKind, outcome: str) -> None:
        self._prompts.add(kind, outcome)

    def count_usage(self, cli: str, usage: Usage) -> None:
        cli, (*counts, cost) = cli if cli in _CLIS else GENERAL, astuple(usage)
        for kind, count in zip(_TOKEN_KINDS, counts, strict=True):
            self._tokens.add(cli, kind, amount=count or 0)
        self._cost.add(cli, amount=cost or 0)

    def count_analyzer_call(self, outcome: str) -> None:
        self._analyzer_calls.add(outcome)

    def observe_detection(self, seconds: float) -> None:
        self._detection_seconds += seconds
        for bound in self._detected_within:
            self._detected_within[bound] += seconds <= bound

    def text(self) -> str:
        from prometheus_client import generate_latest

        return generate_latest(self).decode()

    def collect(self) -> Iterator[Metric]:
        from prometheus_client import core, utils

        now_ms = self._clock_ms()
        for period in self._periods.values():
            self._count_period(period, now_ms)
        present = Counter((period.cli, period.state) for period in self._periods.values())
        agents = core.GaugeMetricFamily("unstuck_agents", "Agents now.", labels=("cli", "state"))
        for series in product(_CLIS, _STATES):
            agents.add_metric(series, present[series])
        yield agents
        for counts in (each for each in vars(self).values() if isinstance(each, _Counts)):
            family = core.CounterMetricFamily(counts.name, counts.about, labels=counts.labels)
            for labels, value in counts.series.items():
                family.add_metric(labels, value)
            yield family
        name: Callable[[float], str] = utils.floatToGoString
        yield core.HistogramMetricFamily(
            "unstuck_detection_latency_seconds",
            "Time from a prompt's output to its detection.",
            [(name(bound), count) for bound, count in self._detected_within.items()],
            self._detection_seconds,
        )

    def _count_period(self, period: _Period, now_ms: float) -> None:
        """Add the period to the counters, and start it again from now."""
        seconds = max(0, now_ms - period.since_ms) / 1000
        self._in_state.add(period.cli, period.state, amount=seconds)
        if period.attention in _BLOCKING:
            self._blocked.add(period.cli, period.attention, amount=seconds)
        period.since_ms = max(now_ms, period.since_ms)


async def serve_metrics(metrics: Meters, port: int) -> asyncio.Server:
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


def _response(metrics: Meters, request: bytes) -> bytes:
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
