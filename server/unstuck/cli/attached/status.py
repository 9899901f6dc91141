"""The status row: the server's status line, the countdown, and the keys that apply now."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from unstuck.cli.attached.bindings import label
from unstuck.cli.drawing import wording
from unstuck.cli.drawing.lines import Line, Style
from unstuck.config.run_keys import OFF, RunKeys

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Prompt, Snapshot

_HEALTH_STYLES = {
    "degraded": Style.BAR_YELLOW,
    "self_healing": Style.BAR_YELLOW,
    "unhealthy": Style.BAR_RED,
}


def status_row(agent: Snapshot, keys: RunKeys, note: str, width: int, now: float) -> Line:
    """A narrow terminal drops the name first, then the hint, but never the alert."""
    if not note and agent["prompt"] and agent["prompt"]["offScreen"]:
        return _held_call(agent["prompt"], wording.said(agent, now, "deadline"), keys, width)
    style = _HEALTH_STYLES.get(agent["health"]["status"], Style.BAR)
    alert = _countdown(agent, now)
    if note or not alert:
        alert += Line(f" {note} ", Style.BAR_YELLOW) if note else _hold_or_advice(agent, now)
    if not note and agent["prompt"] and agent["prompt"]["kind"] == "edit":
        # A CLI draws a patch above its dialog, where some of the files may have scrolled away.
        alert += Line(f" {agent['prompt']['summary']} ·", style)
    row = alert + Line(f" {agent['statusLine']} ", style)
    if row.width > width:
        return row.clipped(width)
    for warning in (f"· {each} " for each in _warnings(agent)):
        if (row + warning).width <= width:
            row += Line(warning, style)
    name, hint = Line(f"· {agent['name']} ", style), Line(_hint(agent, keys), style)
    if (row + hint).width > width:
        hint = Line()
    if (row + name + hint).width <= width:
        row += name
    return row.fitted(width - hint.width, style=style) + hint


def prefix_menu(keys: RunKeys) -> str:
    commands = {keys.detach: "detach", keys.mode: "next mode", keys.force: "force Enter"}
    return " · ".join(f"{label(key)} {what}" for key, what in commands.items() if key != OFF)


def _held_call(prompt: Prompt, countdown: str, keys: RunKeys, width: int) -> Line:
    """The CLI does not draw a held call, so this row shows the call and how to answer it."""
    if keys.quick_force != OFF:
        approve = f"{label(keys.quick_force)} twice approves"
    elif OFF not in (keys.prefix, keys.force):
        approve = f"{label(keys.prefix)} {label(keys.force)} approves"
    else:
        approve = "`unstuck approve`"
    hint = Line(
        " " + " · ".join(filter(None, (countdown, approve, "Esc denies "))), Style.BAR_YELLOW
    )
    held = Line(f" Held: {prompt['summary']} · {prompt['hold']} ", Style.BAR_RED)
    if hint.width > width // 2 and (held + hint).width > width:
        hint = Line(" " + approve + " ", Style.BAR_YELLOW).clipped(width // 2)
    if Line(f" Held: {prompt['summary']} …").width > width - hint.width:
        # The start of a call may look harmless, so no approval is offered for a part of one.
        held = Line(f" Held: {prompt['hold']} · {prompt['summary']} ", Style.BAR_RED)
        hint = Line(" Read it in `unstuck top` ", Style.BAR_YELLOW).clipped(width // 2)
    return held.fitted(width - hint.width, style=Style.BAR_RED) + hint


def _countdown(agent: Snapshot, now: float) -> Line:
    if agent["approval"]["phase"] != "countdown":
        return Line()
    return Line(f" {wording.said(agent, now, 'deadline')} · any key cancels ", Style.BAR_GREEN)


def _hold_or_advice(agent: Snapshot, now: float) -> Line:
    prompt, recommendation = agent["prompt"], agent["recommendation"]
    if prompt and prompt["hold"]:
        held = " · ".join(
            filter(None, (wording.said(agent, now, "deadline"), f"Held: {prompt['hold']}"))
        )
        return Line(f" {held} ", Style.BAR_RED if prompt["guarded"] else Style.BAR_YELLOW)
    if recommendation and not prompt:
        return Line(f" {wording.said(agent, now, 'advice', 'limit', 'step')} ", Style.BAR_YELLOW)
    return Line()


def _warnings(agent: Snapshot) -> Iterator[str]:
    # The status line already shows whether the mode is manual or auto.
    if (mode := wording.mode_of(agent)) not in ("manual", "auto"):
        yield mode
    yield from (notice["brief"] for notice in agent["notices"])


def _hint(agent: Snapshot, keys: RunKeys) -> str:
    if agent["prompt"] and keys.quick_force != OFF:
        return f" {label(keys.quick_force)} force "
    return "" if keys.prefix == OFF else f" {label(keys.prefix)} menu "
