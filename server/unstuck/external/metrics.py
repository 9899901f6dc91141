"""Prometheus metrics. Every label comes from a closed set, never from an id or a name."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

from attrs import astuple, evolve, frozen

from unstuck.errors import Code, UnstuckError
from unstuck.profiles.loading import GENERAL, NAMES
from unstuck.shapes import Actor, Attention, PromptKind, State
from unstuck.shapes.actions import RECOVERY_STEPS, Action
from unstuck.shapes.snapshot import Snapshot
from unstuck.shapes.usage import Usage

if TYPE_CHECKING:
    from prometheus_client import Counter

_Series = dict[tuple[str, ...], "Counter"]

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


@frozen
class _Period:
    """The time since an agent's last change, which is not in the counters yet."""

    cli: str
    state: State
    attention: Attention | None
    since_ms: float


class _Instruments:
    def __init__(self) -> None:
        import prometheus_client as prometheus
        from prometheus_client import values

        # The user's own projects may set PROMETHEUS_MULTIPROC_DIR, which is not meant for us.
        values.ValueClass = values.MutexValue
        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = registry = prometheus.CollectorRegistry()

        def counter(name: str, about: str, **labels: Collection[str]) -> _Series:
            """Each series starts at 0, so that `increase()` sees its first event."""
            family = prometheus.Counter(f"unstuck_{name}", about, labels, registry=registry)
            return {series: family.labels(*series) for series in product(*labels.values())}

        self.agents = prometheus.Gauge(
            "unstuck_agents", "Agents now.", ("cli", "state"), registry=registry
        )
        self.in_state = counter("state_seconds", "Time in each state.", cli=_CLIS, state=_STATES)
        self.blocked = counter(
            "blocked_seconds", "Time spent needing a person.", cli=_CLIS, reason=_BLOCKING
        )
        self.transitions = counter("transitions", "Changes of state.", cli=_CLIS, to=_STATES)
        self.prompts = counter(
            "prompts", "Prompts, by how they ended.", kind=_KINDS, outcome=_PROMPT_OUTCOMES
        )
        self.steps = counter(
            "recovery_steps", "Recovery steps taken.", step=_STEPS, by=_RECOVERY_ACTORS
        )
        self.analyzer_calls = counter(
            "analyzer_calls", "Questions for the language model.", outcome=_ANALYZER_OUTCOMES
        )
        self.tokens = counter("tokens", "Tokens that CLIs recorded.", cli=_CLIS, kind=_TOKEN_KINDS)
        self.cost = counter("cost_usd", "Money that CLIs reported.", cli=_CLIS)
        self.detection = prometheus.Histogram(
            "unstuck_detection_latency_seconds",
            "Time from a prompt's output to its detection.",
            buckets=_DETECTION_BUCKETS_S,
            registry=registry,
        )


class Meters:
    def __init__(self, clock_ms: Callable[[], float] = lambda: time.monotonic() * 1000) -> None:
        self._clock_ms = clock_ms
        self._periods: dict[str, _Period] = {}

    @cached_property
    def _instruments(self) -> _Instruments:
        """Made at first use, so that loading the library does not delay the server's start."""
        return _Instruments()

    def observe(self, snapshot: Snapshot, now_ms: float) -> None:
        # Loads the library at the first agent's start, when there is no other agent to delay.
        transitions = self._instruments.transitions
        cli = snapshot.cli_type if snapshot.cli_type in _CLIS else GENERAL
        state = snapshot.activity.state
        before = self._periods.get(snapshot.agent_id)
        if before and before.state is not state:
            _add(transitions, cli, state)
        self.forget(snapshot.agent_id, now_ms)
        self._periods[snapshot.agent_id] = _Period(cli, state, snapshot.attention, now_ms)

    def forget(self, agent_id: str, now_ms: float) -> None:
        if agent_id in self._periods:
            self._count_period(agent_id, now_ms)
            del self._periods[agent_id]

    def count_action(self, action: Action) -> None:
        """Counts recovery steps, and ignores answers to prompts."""
        if action.action in _STEPS:
            by = "person" if action.actor is Actor.PERSON else "automation"
            _add(self._instruments.steps, action.action, by)

    def count_prompt(self, kind: PromptKind, outcome: str) -> None:
        _add(self._instruments.prompts, kind, outcome)

    def count_usage(self, cli: str, usage: Usage) -> None:
        cli, (*counts, cost) = cli if cli in _CLIS else GENERAL, astuple(usage)
        for kind, count in zip(_TOKEN_KINDS, counts, strict=True):
            _add(self._instruments.tokens, cli, kind, amount=count or 0)
        _add(self._instruments.cost, cli, amount=cost or 0)

    def count_analyzer_call(self, outcome: str) -> None:
        _add(self._instruments.analyzer_calls, outcome)

    def observe_detection(self, seconds: float) -> None:
        self._instruments.detection.observe(seconds)

    def text(self) -> str:
        from prometheus_client import generate_latest

        now_ms = self._clock_ms()
        for agent_id in self._periods:
            self._count_period(agent_id, now_ms)
        present = [(period.cli, period.state) for period in self._periods.values()]
        for series in product(_CLIS, _STATES):
            self._instruments.agents.labels(*series).set(present.count(series))
        return generate_latest(self._instruments.registry).decode()

    def _count_period(self, agent_id: str, now_ms: float) -> None:
        """Add the running period to the counters, and start it again from now."""
        period = self._periods[agent_id]
        now_ms = max(now_ms, period.since_ms)
        seconds = (now_ms - period.since_ms) / 1000
        _add(self._instruments.in_state, period.cli, period.state, amount=seconds)
        if period.attention in _BLOCKING:
            _add(self._instruments.blocked, period.cli, period.attention, amount=seconds)
        self._periods[agent_id] = evolve(period, since_ms=now_ms)


def _add(counter: _Series, *labels: str, amount: float = 1) -> None:
    if labels in counter:
        counter[labels].inc(amount)
    else:
        # Counting must never break what it counts.
        log.error("a counter has no series %s", labels)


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
