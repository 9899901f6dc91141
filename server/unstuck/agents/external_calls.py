"""One agent's calls to the outside, each within a budget: alerts, and questions for an LLM."""

from __future__ import annotations

import logging
import time
from collections import deque
from collections.abc import Callable, Mapping

from unstuck.agents.services import Services
from unstuck.core.advice import Advice, AdviceRequest
from unstuck.external.analyzer import AnalyzerError, consult
from unstuck.settings import Settings
from unstuck.shapes.snapshot import Snapshot

HOUR_S = 3600

log = logging.getLogger(__name__)


class ExternalCalls:
    def __init__(self, env: Mapping[str, str], services: Services) -> None:
        self._env, self._services = env, services
        self._consulted_at: deque[float] = deque()

    def alert(self, snapshot: Snapshot, reason: str, settings: Settings) -> None:
        if not self._services.closing:
            sending = self._services.alerts.send(snapshot, reason, settings, self._env)
            self._services.in_background(sending)

    def consult(
        self, question: AdviceRequest, settings: Settings, answered: Callable[[Advice | None], None]
    ) -> bool:
        if not (settings.analyzer_url or settings.analyzer_command):
            return False
        now = time.monotonic()
        while self._consulted_at and self._consulted_at[0] < now - HOUR_S:
            self._consulted_at.popleft()
        if len(self._consulted_at) >= settings.analyzer_calls_per_hour:
            self._services.metrics.count_analyzer_call("over_budget")
            return False
        self._consulted_at.append(now)
        self._services.in_background(self._ask(question, settings, answered))
        return True

    async def _ask(
        self, question: AdviceRequest, settings: Settings, answered: Callable[[Advice | None], None]
    ) -> None:
        advice = None
        try:
            advice = await consult(question, settings, self._env)
        except AnalyzerError as error:
            log.warning("the analyzer failed, so the rules decide: %s", error)
        finally:
            self._services.metrics.count_analyzer_call("ok" if advice else "failed")
            answered(advice)
