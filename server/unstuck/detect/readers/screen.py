"""Reads one picture of the screen with a profile.

The live end of the screen decides. A framed input box there means that everything above it is
transcript, so no text that an agent prints can pass for a dialog, unless the cursor shows that an
overlay has the keyboard. Without one, the live end may be a dialog, a box without a frame, a
question on a line or a shell prompt, in that order.
"""

from __future__ import annotations

from collections.abc import Iterable

from attrs import evolve

from unstuck.detect.readers.box import Box, bare_box, framed_box, has_keyboard
from unstuck.detect.readers.dialog import read_dialog
from unstuck.detect.readers.line import line_question, shell_prompt
from unstuck.detect.readers.menu import Menu, find_menu
from unstuck.detect.readers.overlay import find_overlay
from unstuck.detect.readers.regions import Regions, content_of, divide, main_pane
from unstuck.detect.reading import Dialog, InputBox, Reading
from unstuck.detect.rows import end_of, flat, unframed
from unstuck.profiles.pattern import Match, group
from unstuck.profiles.schema import ActivityRule, Profile
from unstuck.shapes import PromptKind, State
from unstuck.shapes.snapshot import Evidence
from unstuck.terminal.view import ScreenView

_CONFIDENCE_BY_TEXT_SCORE = {1: 0.5, 2: 0.8, 3: 0.95}
_CONFIDENCE_AT_A_BOX = {True: 0.95, False: 0.8}
_OBSTACLE_ROWS = 5
_MULTIPLES = {"k": 1_000, "m": 1_000_000}


def read_screen(view: ScreenView, profile: Profile, answered: Dialog | None = None) -> Reading:
    """`answered` is the last menu that got a key, as it was then."""
    try:
        pane = main_pane(view, profile)
        return _read(pane, profile, end_of(pane.rows, len(pane.rows)), answered)
    except TimeoutError as error:
        return Reading(evidence=(Evidence(profile.rule_name("slow-pattern"), str(error)),))


def _read(view: ScreenView, profile: Profile, end: int, answered: Dialog | None) -> Reading:
    if box := framed_box(view, profile, end):
        if overlay := find_overlay(view, profile, box.end):
            return _prompt(overlay, ())
        menu = _menu_behind_a_draft(view, profile, box)
        return _at_a_menu(view, profile, menu) if menu else _at_a_box(view, profile, box, end)
    regions = divide(view, profile, None, end)
    overruling = (rule for rule in profile.activity if rule.overrules_dialogs)
    if reading := _activity(profile, regions, overruling):
        return reading
    menu = find_menu(view, profile, end)
    if menu and answered and _is_stale_menu(view, profile, menu, answered):
        menu = None
    if menu and menu.options:
        return _at_a_menu(view, profile, menu)
    if overlay := find_overlay(view, profile, end):
        return _prompt(overlay, ())
    if box := bare_box(view, profile, end):
        return _at_a_box(view, profile, box, end)
    return _in_plain_output(view, profile, regions, menu, end)


def _is_stale_menu(view: ScreenView, profile: Profile, menu: Menu, answered: Dialog) -> bool:
    """Some programs don't erase a menu, but print on under it. A key would go to what follows."""
    # A CLI that repaints may instead have a status line there, under a queued dialog.
    if view.cursor_row < menu.under or (profile.has_own_box and not view.cursor_visible):
        return False
    dialog = read_dialog(view, profile, menu)
    before, now = answered.words_under, dialog.words_under
    return dialog.identity == answered.identity and now != before and now.startswith(before)


def _in_plain_output(
    view: ScreenView, profile: Profile, regions: Regions, panel: Menu | None, end: int
) -> Reading:
    shell = shell_prompt(view, profile, end)
    question = line_question(view, profile, end)
    if question and (not shell or not question.at_cursor):
        return _prompt(question, regions.content)
    if shell and shell[0].own:
        above = divide(view, profile, None, end_of(view.rows, shell[1]))
        errors = (rule for rule in profile.activity if rule.state is State.ERROR)
        if (failed := _activity(profile, above, errors)) and not failed.retrying:
            return evolve(failed, input_box=shell[0])
    if shell:
        rule = profile.rule_name("shell")
        return Reading(
            State.WAITING,
            rule,
            _CONFIDENCE_AT_A_BOX[False],
            input_box=shell[0],
            content=content_of(view.rows[: shell[1]], profile),
            evidence=(Evidence(rule, view.rows[shell[1]]),),
        )
    if panel:
        return _at_a_menu(view, profile, panel)
    if view.status.get("state") == "blocked" and end:
        return _at_a_menu(view, profile, Menu(0, end, end, end, ()))
    reading = _activity(profile, regions, profile.activity) or Reading(content=regions.content)
    return evolve(reading, scrolled=view.scrolled)


def _menu_behind_a_draft(view: ScreenView, profile: Profile, box: Box) -> Menu | None:
    above = flat(" ".join(view.rows[max(0, box.top - _OBSTACLE_ROWS) : box.top]))
    if not profile.menus.obstacle.fits(above):
        return None
    menu = find_menu(view, profile, end_of(view.rows, box.top))
    if menu is None or any(option.selected for option in menu.options):
        return None
    reaches_the_margin = any(row[:2].strip() for row in view.rows[menu.top : menu.first])
    return menu if reaches_the_margin else None


def _at_a_menu(view: ScreenView, profile: Profile, menu: Menu) -> Reading:
    above = view.rows[: end_of(view.rows, menu.top)]
    dialog = read_dialog(view, profile, menu)
    reading = _prompt(dialog, content_of(above, profile))
    if dialog.kind is PromptKind.LIMIT:
        # The reset time is in the error, and seldom in the menu.
        failure = _last_failure(view, profile, divide(view, profile, None, len(above)))
        return evolve(reading, error=failure.error)
    return reading


def _prompt(dialog: Dialog, content: tuple[str, ...]) -> Reading:
    return Reading(
        State.WAITING,
        dialog.rule,
        _CONFIDENCE_BY_TEXT_SCORE[dialog.text_score],
        dialog=dialog,
        content=content,
        evidence=(Evidence(dialog.rule, dialog.question),),
    )


def _at_a_box(view: ScreenView, profile: Profile, box: Box, end: int) -> Reading:
    regions = divide(view, profile, box, end)
    name = profile.rule_name(box.rule)
    rules = (rule for rule in profile.activity if not rule.overrules_dialogs)
    reading = _activity(profile, regions, rules) or Reading(
        State.WAITING, name, _CONFIDENCE_AT_A_BOX[profile.has_own_box], content=regions.content
    )
    if reading.state in (State.WAITING, State.ERROR) and not reading.retrying:
        reading = _with_failure_above_asides(view, profile, regions, reading)
    notices = (rule.text for rule in profile.notice if regions.match(rule.when))
    return evolve(
        reading,
        input_box=InputBox(box.draft, own=True),
        box_lacks_keyboard=not has_keyboard(view, profile, box),
        notice=next(notices, None),
        at_aside=_is_aside(profile, regions),
        background_shells=_background_shells(profile, regions),
        evidence=(*reading.evidence, Evidence(name, "a draft" if box.draft else "empty")),
    )


def _with_failure_above_asides(
    view: ScreenView, profile: Profile, regions: Regions, reading: Reading
) -> Reading:
    """A local command or a notice under a failed turn leaves it failed."""
    starts_off_screen = _starts_off_screen(view, profile, regions)
    if not _is_aside(profile, regions) and not starts_off_screen:
        return reading
    failure = _last_failure(view, profile, regions)
    if failure.state is State.ERROR:
        return evolve(failure, content=regions.content, turn_end_off_screen=starts_off_screen)
    return evolve(reading, turn_end_off_screen=failure.turn_end_off_screen)


def _last_failure(view: ScreenView, profile: Profile, regions: Regions) -> Reading:
    """The error that ended the last turn, looking up past asides. No error gives no state."""
    errors = [rule for rule in profile.activity if rule.state is State.ERROR and not rule.retrying]
    # These two regions describe the turn, so they must not be matched together with an aside.
    of_the_turn = {name: regions.text[name] for name in ("placeholder", "report")}
    while True:
        aside = _is_aside(profile, regions)
        signs = dict.fromkeys(of_the_turn, "") if aside else of_the_turn
        entry = evolve(regions, text=regions.text | signs | {"tail": ""})
        if failure := _activity(profile, entry, errors):
            return failure
        if not (aside and regions.last_row):
            return Reading(turn_end_off_screen=aside or _starts_off_screen(view, profile, regions))
        regions = divide(view, profile, None, end_of(view.rows, regions.last_row))


def _is_aside(profile: Profile, regions: Regions) -> bool:
    return profile.transcript.aside.fits(regions.text["last"])


def _starts_off_screen(view: ScreenView, profile: Profile, regions: Regions) -> bool:
    no_first_row = regions.last_row == 0 and not profile.transcript.entry.fits(view.rows[0])
    return no_first_row and profile.has_own_box


def _activity(profile: Profile, regions: Regions, rules: Iterable[ActivityRule]) -> Reading | None:
    for rule in rules:
        if (matches := regions.match(rule.when)) and not regions.any_match(rule.unless):
            name, status = profile.rule_name(rule.name), regions.text["status"]
            failed = rule.state is State.ERROR
            return Reading(
                rule.state,
                name,
                rule.confidence,
                may_be_generating=rule.may_be_generating,
                lingers=rule.lingers,
                starts_up=rule.starts_up,
                tool=_captured(matches, "tool") or rule.tool,
                error=(_captured(matches, "error") or flat(matches[0][0])) if failed else None,
                retrying=rule.retrying,
                awaits_shells=rule.awaits_shells,
                awaits_input=rule.awaits_input,
                declined=rule.declined,
                content=regions.content,
                tokens=_all_tokens(profile, regions),
                thought=group(profile.transcript.thought.find(status), "thought"),
                evidence=tuple(Evidence(name, found[0].strip()[-200:]) for found in matches),
            )
    return None


def _background_shells(profile: Profile, regions: Regions) -> int:
    chrome = f"{regions.text['footer']}\n{regions.text['status']}"
    count = group(profile.transcript.background.find(chrome), "count") or ""
    return int(count) if count.isdecimal() else 0


def _captured(matches: list[Match], name: str) -> str | None:
    text = next(filter(None, (group(found, name) for found in matches)), None)
    return text and flat(" ".join(map(unframed, text.split("\n"))))


def _all_tokens(profile: Profile, regions: Regions) -> int | None:
    """Each subagent has a count of its own, under the box or in its entry."""
    text = regions.text
    counted = [text["status"] or text["tail"], text["footer"]]
    if profile.has_own_box:
        counted.append(text["last"])
    rows = "\n".join(counted).split("\n")
    counts = (_tokens(found) for found in map(profile.transcript.tokens.find, rows) if found)
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _tokens(found: Match | None) -> int | None:
    count = (group(found, "count") or "").replace(",", "").lower()
    try:
        return round(float(count.rstrip("km")) * _MULTIPLES.get(count[-1:], 1))
    except (ValueError, OverflowError):
        return None
