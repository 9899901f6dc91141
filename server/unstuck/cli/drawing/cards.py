"""An agent's card, as `top` and `demo` draw it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from unstuck.cli.drawing import prompts, wording
from unstuck.cli.drawing.lines import Line, Style, joined, spread

if TYPE_CHECKING:
    from unstuck.cli.client.wire import Attention, Prompt, Snapshot, Tone

_HEALTH_STYLES = {"degraded": Style.YELLOW, "self_healing": Style.CYAN, "unhealthy": Style.RED}
_ATTENTION_STYLES: dict[Attention | None, Style] = {
    "prompt": Style.YELLOW,
    "error": Style.RED,
    "stalled": Style.RED,
    "done": Style.GREEN,
}
TONES: dict[Tone, Style] = {
    "plain": Style.PLAIN,
    "quiet": Style.DIM,
    "good": Style.GREEN,
    "warning": Style.YELLOW,
    "bad": Style.RED,
}
_LABEL_WIDTH = 9
_NARROWEST = 20
_ANSWER_LINES = 3
_LONGEST_DETAIL = 4000
_MISSING = "… more lines: v shows them"
_PREVIEW_LINES = 16

_Detail = tuple[str, list[Line]]


def card(
    agent: Snapshot,
    width: int,
    now: float,
    *,
    selected: bool,
    tallest: int,
    ticked: Collection[str] | None = None,
) -> list[Line]:
    """A selected card has a heavy frame, wraps what the others cut short, and shows more."""
    prompt, room = agent["prompt"], tallest - 2
    first, rest = _details(agent, now)
    body = [*_head(agent, width - 4, now), *_rows(first, width - 4, wrap=selected)]
    if prompt and prompt["isChoice"] and not prompt["needsText"]:
        body += _labelled("options", prompts.options(prompt, ticked))
    if len(body) > room:
        body = [*body[: max(room - 1, 0)], Line(_MISSING, Style.YELLOW)]
    elif prompt and selected:
        body += _preview(prompt, min(room - len(body), _PREVIEW_LINES))
    # What a prompt asks comes first. The rest makes do with the rows that are left.
    more = list(_rows(rest, width - 4, wrap=selected))
    if len(body) + len(more) > room:
        more = list(_rows(rest, width - 4, wrap=False))
    body += _within(more, room - len(body))
    title = Line(agent["name"], Style.BOLD) + Line(
        f"  {agent['agentId']} · {agent['cliType']} · {wording.place(agent)}", Style.DIM
    )
    colour = _ATTENTION_STYLES.get(agent["attention"], Style.PLAIN if selected else Style.DIM)
    return framed(title, body, width, colour, "┏━┓┃┗┛" if selected else "╭─╮│╰╯")


def shows_whole_prompt(prompt: Prompt, drawn: Sequence[Line]) -> bool:
    legible = drawn[0].width >= _NARROWEST and len(wording.request_of(prompt)) <= _LONGEST_DETAIL
    return legible and _MISSING[:8] not in str(drawn[-2])


def framed(
    title: Line, body: Sequence[Line], width: int, style: Style, box: str = "╭─╮│╰╯"
) -> list[Line]:
    top_left, rule, top_right, side, bottom_left, bottom_right = (Line(each, style) for each in box)
    top = (rule + " " + title.clipped(width - 6) + " ").fitted(width - 2, box[1], style)
    return [
        top_left + top + top_right,
        *(side + " " + line.fitted(width - 4) + " " + side for line in body),
        bottom_left + Line(box[1] * (width - 2), style) + bottom_right,
    ]


def whole_card(agent: Snapshot, now: float, answer: str | None) -> list[Line]:
    """All that its card says, and then the whole of the last answer."""
    details = (each for part in _details(agent, now) for each in part if each[0] != "answer")
    rows = [row for label, lines in details for row in _labelled(label, lines)]
    said = prompts.plain_lines(answer or agent["answer"] or "")
    return [_activity(agent, now), *rows, Line(), *said]


def _head(agent: Snapshot, width: int, now: float) -> Iterator[Line]:
    guards = Line(f" {agent['card']['guards'].lower()} ·", Style.DIM)
    mode, activity = Line(" " + wording.mode_of(agent), Style.BOLD), _activity(agent, now)
    fits = (activity + guards + mode).width <= width
    yield spread(activity, guards + mode if fits else mode, width)
    yield Line(agent["statusLine"], _HEALTH_STYLES.get(agent["health"]["status"], Style.DIM))


def _rows(details: Sequence[_Detail], width: int, *, wrap: bool) -> Iterator[Line]:
    for label, lines in details:
        if wrap:
            lines = [row for line in lines for row in line.wrapped(width - _LABEL_WIDTH)]
        elif len(lines) > 1:
            lines = [joined(Line(" ⏎ ", Style.DIM), lines[:20])]
        yield from _labelled(label, lines)


def _within(lines: list[Line], room: int) -> list[Line]:
    if len(lines) <= room:
        return lines
    rest = Line(f"{len(lines) - room + 1} more: v shows all", Style.DIM)
    return [*lines[: room - 1], rest] if room > 0 else []


def _labelled(label: str, lines: Sequence[Line]) -> Iterator[Line]:
    for index, line in enumerate(lines):
        yield Line("" if index else label, Style.DIM).fitted(_LABEL_WIDTH) + line


def _preview(prompt: Prompt, room: int) -> Iterator[Line]:
    """The start of a diff or a plan, in the rows that are left."""
    lines = _within(prompts.details(prompt), room)
    return _labelled("diff" if prompt["changes"] else "", lines)


def _activity(agent: Snapshot, now: float) -> Line:
    indicator, _, style = wording.state_style(agent["activity"]["state"])
    since, speed = agent["card"]["since"], agent["card"]["speed"]
    lasted = f"  {wording.duration(now - since)}{speed and f' · {speed}'}"
    return Line(f"{indicator} {wording.doing(agent)}", style) + Line(lasted, Style.DIM)


def _details(agent: Snapshot, now: float) -> tuple[list[_Detail], list[_Detail]]:
    """What is about its prompt, and all else."""
    first, rest = list(_request(agent["prompt"])) if agent["prompt"] else [], []
    for line in agent["card"]["lines"]:
        lines = _lines(wording.line_text(line, now), TONES[line["tone"]])
        detail = line["id"], lines[-_ANSWER_LINES:] if line["id"] == "answer" else lines
        if line["id"] in ("cut", "held", "deadline"):
            first.append(detail)
        else:
            rest.append(detail)
    return first, rest + [("notice", _lines(it["text"], Style.YELLOW)) for it in agent["notices"]]


def _request(prompt: Prompt) -> Iterator[_Detail]:
    if prompt["needsText"]:
        yield prompt["kind"], [line for line in _lines(prompt["text"]) if str(line).strip()]
    else:
        yield prompt["kind"], _lines(prompt["summary"], Style.BOLD)
    if files := prompts.file_lines(prompt):
        yield "files", files


def _lines(text: str, style: Style = Style.PLAIN) -> list[Line]:
    return [Line(line, style) for line in text[:_LONGEST_DETAIL].split("\n")]
