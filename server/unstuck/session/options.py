"""What a person can answer to a prompt: its options, text, an approval, or a reason to deny."""

from __future__ import annotations

from unstuck.approve import ladder
from unstuck.detect.form import FormEntry
from unstuck.detect.prompts import PendingPrompt
from unstuck.detect.reading import Dialog, Keys
from unstuck.shapes import PERMISSIONS, OptionKind, PromptKind
from unstuck.shapes.prompts import PromptOption

_TAKE_A_REASON = PERMISSIONS | {PromptKind.PLAN, PromptKind.QUESTION}


def options_of(prompt: PendingPrompt) -> tuple[PromptOption, ...]:
    if prompt.form is None:
        return tuple(PromptOption(o.id, o.label, o.kind) for o in prompt.fullest.choices)
    return tuple(
        PromptOption(o.id, o.label, o.kind, o.description, bool(o.checked), o.takes_text)
        for o in prompt.form.options
    )


def accepts_text(prompt: PendingPrompt) -> bool:
    if prompt.form:
        return prompt.form.text_entry is not None
    return prompt.dialog.on_a_line and prompt.dialog.kind in (PromptKind.QUESTION, PromptKind.OTHER)


def takes_a_reason(prompt: PendingPrompt, *, is_agent: bool) -> bool:
    return is_agent and prompt.dialog.kind in _TAKE_A_REASON and prompt.dialog.deny is not None


def can_approve(prompt: PendingPrompt) -> bool:
    return approval_keys(prompt.dialog) is not None or hidden_pick(prompt, None) is not None


def approval_keys(dialog: Dialog) -> Keys | None:
    """What a person's Approve types. None where they must pick an option, or type an answer."""
    return ladder.ENTER if ladder.needs_ladder(dialog) else dialog.approve


def denial_keys(dialog: Dialog) -> Keys | None:
    return ("n", "\r") if ladder.needs_ladder(dialog) and not dialog.deny else dialog.deny


def hidden_pick(prompt: PendingPrompt, option_id: str | None) -> FormEntry | None:
    """A form's option that the screen has no room for. None stands for the one that approves."""
    form, dialog = prompt.form, prompt.dialog
    # Among check boxes, `optionId` ticks one and submits nothing.
    if form is None or form.multi_select or any(each.id == option_id for each in dialog.choices):
        return None
    if option_id is not None:
        return form.entry(option_id)
    allowing = [entry for entry in form.entries if entry.kind is OptionKind.ALLOW_ONCE]
    return allowing[0] if len(allowing) == 1 and not (dialog.approve or dialog.obstacle) else None


def options_hint(prompt: PendingPrompt) -> str:
    """The end of an error message about a wrong answer."""
    keyless = {each.id for each in prompt.fullest.choices if each.keys is None and not prompt.form}
    usable = (each for each in options_of(prompt) if not (each.takes_text or each.id in keyless))
    listed = ", ".join(f"{each.id} ({each.label})" for each in usable)
    if listed:
        return f"; its options are {listed}"
    return "" if accepts_text(prompt) else "; answer it in the terminal"
