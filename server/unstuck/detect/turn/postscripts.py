"""Notes how a turn's answer ends, and what the agent must be told with its next message."""

from __future__ import annotations

from unstuck.core.context import Context
from unstuck.core.saved import Message, Sender
from unstuck.detect.turn.closing import closing_of
from unstuck.detect.turn.findings import Findings
from unstuck.detect.turn.log import TurnLog
from unstuck.shapes import FindingKind, Outcome
from unstuck.shapes.turns import Finding, Turn

NO_REPLY = "Note: this is not a reply to your question, which stays open. Assume no answer to it."
UNDONE = "Note: your changes to the files were undone ({what}). Read files again before you edit."
REDONE = "Note: the changes that were undone are back. Read files again before you edit."

_SHOWN_IN_THE_TERMINAL = (FindingKind.QUESTION, FindingKind.REFUSED, FindingKind.TEST_COMMAND)


class Postscripts:
    def __init__(self, context: Context, log: TurnLog, findings: Findings) -> None:
        self.about_undo: str | None = None
        self.about_handover: str | None = None
        self._context, self._log, self._findings = context, log, findings
        log.listen(self._follow_turn)

    def add_to(self, message: Message) -> str:
        """The text to type. A CLI's own command would take more lines for its arguments."""
        text = message.text or ""
        if self._context.profile.is_command(text):
            return text
        unanswered = message.sender is Sender.AUTOMATION and self._has_asked()
        notes = (NO_REPLY if unanswered else None, self._undo_note(), self.about_handover)
        return "\n\n".join(filter(None, (text, *notes)))

    def note_undo(self, what: str, *, redo: bool) -> None:
        never_told = self.about_undo is not None and self.about_undo != REDONE
        self.about_undo = (None if never_told else REDONE) if redo else UNDONE.format(what=what)

    def note_handover(self, account: str | None) -> None:
        self.about_handover = account

    def take_notes(self) -> str | None:
        """For the hook of a message that a person has typed, to which no line can be added."""
        notes = (self.about_undo, self.about_handover)
        self.about_undo = self.about_handover = None
        return "\n\n".join(filter(None, notes)) or None

    def note_message(self, message: Message) -> None:
        """Call it before the message's turn begins. A person's own message is the reply."""
        if message.sender is Sender.TERMINAL:
            self._findings.note_answered(_SHOWN_IN_THE_TERMINAL)
        elif not self._context.profile.is_command(message.text):
            self.about_undo = self.about_handover = None
            if message.sender is Sender.CLIENT:
                self._findings.note_answered((FindingKind.QUESTION,))

    def _undo_note(self) -> str | None:
        """An undo while no server had the agent is known only to its checkpoints."""
        last = self._context.checkpoints.summary
        undone = UNDONE.format(what=f"task {last.task}") if last and last.undone else None
        return self.about_undo or undone

    def _has_asked(self) -> bool:
        heard = (it for it in reversed(self._log.turns) if it.outcome is not Outcome.REFUSED)
        last = next(heard, None)
        return last is not None and any(map(_is_a_question, last.findings))

    def _follow_turn(self, turn: Turn) -> None:
        is_an_answer = turn.outcome is Outcome.DONE and self._context.profile.has_own_box
        if is_an_answer and (closing := closing_of(turn.answer or "")):
            asks = closing.kind is FindingKind.QUESTION
            self._findings.add(
                closing.kind, "It asks" if asks else "It offers", quote=closing.quote
            )


def _is_a_question(finding: Finding) -> bool:
    """An offer counts too, if a "go ahead" in the next task could accept it."""
    asks = finding.kind is FindingKind.OFFER and any(map((finding.quote or "").count, "?？"))
    return asks or finding.kind is FindingKind.QUESTION
