"""Types a text into any program that reads its terminal, whether or not it has an input box."""

from __future__ import annotations

from unstuck import limits
from unstuck.core.context import Context
from unstuck.core.host import Waiting, in_line_mode
from unstuck.core.pace import PROBE_MS, REACTION_MS, REST_MS
from unstuck.core.routines import Routine, Wait
from unstuck.detect.detector import Detector
from unstuck.errors import Code, UnstuckError
from unstuck.keys.keyboard import Keyboard

LINE_GAP_MS = 5
LINE_MODE_BYTES = 4095


class Typist:
    def __init__(self, context: Context, detector: Detector, keyboard: Keyboard) -> None:
        self._context = context
        self._detector = detector
        self._keyboard = keyboard

    def submit(self, text: str) -> Routine:
        detector, pty = self._detector, self._context.host.pty
        # Typed ahead, the text would answer whatever the program asks next.
        reads = yield Wait(REACTION_MS, self._is_reading_or_asking)
        detector.look()
        self.require_free_keyboard()
        if not reads:
            raise UnstuckError(Code.TIMED_OUT, "The program is not reading; nothing was typed")
        if detector.reading.input_box and detector.reading.input_box.draft:
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, "A draft stands at the prompt")
        lines, line_mode = text.split("\n"), in_line_mode(pty)
        if line_mode:
            longest = max(len(part.encode()) for part in lines)
            limits.require_within(
                "bytes in a line that the terminal edits", longest, LINE_MODE_BYTES
            )
        if line_mode or (
            len(lines) > 1 and not (detector.is_agent or detector.sampler.view.bracketed_paste)
        ):
            yield from self._send_lines(lines)
            return
        yield from self.paste(text)
        yield Wait(self.pause_ms)
        detector.look()
        # The echo of a message that ends in a question mark can look like a question.
        if detector.exited or (detector.prompt and not detector.prompt.dialog.on_a_line):
            self.require_free_keyboard()
        self._keyboard.write("\r")

    def paste(self, text: str) -> Routine:
        """Paste, and wait until all of it is read: a long text goes through the PTY in pieces."""
        bracketed = self._detector.sampler.view.bracketed_paste
        self._keyboard.write(f"\x1b[200~{text}\x1b[201~" if bracketed else text)
        if not (yield Wait(REACTION_MS, self._keyboard.input.is_taken)):
            raise UnstuckError(Code.TIMED_OUT, "The program is not reading; Enter was not sent")

    @property
    def pause_ms(self) -> int:
        """Without bracketed paste, a CLI detects the end of a paste only by a pause."""
        least = 0 if self._detector.sampler.view.bracketed_paste else REST_MS
        return max(least, self._context.profile.submit_pause_ms)

    def require_free_keyboard(self) -> None:
        detector = self._detector
        if detector.exited or detector.run.ending:
            raise UnstuckError(Code.AGENT_EXITED, "The agent has exited")
        if detector.prompt:
            kind = detector.prompt.dialog.kind
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, f"A dialog ({kind}) is in the way")
        if detector.is_asking:
            raise UnstuckError(Code.DIALOG_IN_THE_WAY, "A held call waits for an answer")
        if self.at_stray_shell():
            raise left_a_shell()

    def at_stray_shell(self) -> bool:
        meant = self._context.identity.is_shell and not self._detector.is_agent
        return not meant and self._context.host.pty.at_shell()

    def _send_lines(self, lines: list[str]) -> Routine:
        """Send each line only once the program reads again, since it may prompt in between."""
        detector, pty = self._detector, self._context.host.pty

        def wants_more() -> bool:
            self._probe_again()
            return self._keyboard.input.is_taken() and pty.waiting() is not Waiting.ELSEWHERE

        self._keyboard.write(f"{lines[0]}\r")
        for sent, line in enumerate(lines[1:], 1):
            yield Wait(LINE_GAP_MS)
            reads = yield Wait(
                REACTION_MS, lambda: detector.exited or (wants_more() and detector.look())
            )
            so_far = f"{sent} of {len(lines)} lines were sent"
            if detector.run.dialog and not detector.exited:
                raise UnstuckError(Code.DIALOG_IN_THE_WAY, f"It has asked something; {so_far}")
            self.require_free_keyboard()
            if not reads:
                raise UnstuckError(Code.TIMED_OUT, f"The program is not reading; {so_far}")
            self._keyboard.write(f"{line}\r")

    def _is_reading_or_asking(self) -> bool:
        self._probe_again()
        at_its_prompt = self._detector.reading.input_box is not None
        reads = at_its_prompt or self._context.host.pty.waiting() is not Waiting.ELSEWHERE
        return reads or self._detector.exited or self._detector.prompt is not None

    def _probe_again(self) -> None:
        self._context.clock.wake(self._context.clock.now + PROBE_MS)


def left_a_shell() -> UnstuckError:
    return UnstuckError(Code.AGENT_EXITED, "The agent has exited and left a shell behind")
