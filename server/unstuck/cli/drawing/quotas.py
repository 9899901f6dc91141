"""Each CLI's quota, once, however many agents share it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from unstuck.cli.drawing import wording
from unstuck.cli.drawing.lines import Line, Style, joined

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Quota, QuotaWindow

_NEARLY_FULL = 80
_HALF_A_DAY_MS = 12 * 3_600_000


def quota_lines(quotas: Iterable[Quota | None], now: float) -> Iterator[Line]:
    by_age = sorted(filter(None, quotas), key=lambda quota: quota["measuredAt"])
    for cli, quota in sorted({each["cliType"]: each for each in by_age}.items()):
        windows = [
            _window(it, now) for it in quota["windows"] if not 0 < (it["resetsAt"] or 0) <= now
        ]
        if windows:
            yield Line(f"{cli} quota  ", Style.DIM) + joined(Line(" · ", Style.DIM), windows)


def _window(window: QuotaWindow, now: float) -> Line:
    used, resets = window["usedPercent"], window["resetsAt"]
    style = Style.RED if used >= 100 else Style.YELLOW if used >= _NEARLY_FULL else Style.PLAIN
    share = Line(f"{window['name']} {int(used)}%", style)
    if not resets:
        return share
    layout = "%H:%M" if resets - now < _HALF_A_DAY_MS else "%a %H:%M"
    return share + Line(f", resets {wording.clock(resets, layout)}", Style.DIM)
