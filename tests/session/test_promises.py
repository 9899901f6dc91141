"""The two promises, over random screens, keys, requests and jumps of the clock."""

import contextlib
import math

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.session import chrome
from tests.session.rig import FakePty, Rig
from tests.session.stage import HIDE, Stage
from unstuck.approve.phases import phase_timeout_ms
from unstuck.core.host import Waiting
from unstuck.errors import UnstuckError
from unstuck.shapes import Mode, Phase

ROUTINE, HELD, NO_KEY, BOX, WORK, SILENT = "routine", "held", "no key", "box", "work", "silent"
SCREENS = {
    "claude": [
        (chrome.command(), ROUTINE),
        (chrome.command(ran=1), ROUTINE),
        (chrome.edit("src/app.py"), ROUTINE),
        (chrome.command("rm -rf src"), HELD),
        (chrome.cut_command("echo\n" * 40 + "true"), HELD),
        (chrome.question(), HELD),
        (chrome.trust(), NO_KEY),
        (chrome.menu("Update available!", "Update now", "Skip"), NO_KEY),
        (chrome.box("● Continue? [y/N]"), BOX),
        (chrome.box(draft="half a thought"), BOX),
        (chrome.thinking(), WORK),
        (chrome.drawn("garbled"), SILENT),
    ],
    "other": [
        ("\nContinue? [y/N] ", ROUTINE),
        ("\nShall I carry on? ", ROUTINE),
        ("\nDelete everything? [Y/n] ", HELD),
        ("\nPassword: ", NO_KEY),
        ("\nname: (shop) ", NO_KEY),
        ("\nuser@host:~$ ", BOX),
        ("\n⠋ Working", WORK),
        ("\nReady\n", SILENT),
    ],
}
STEPS = st.lists(
    st.one_of(
        st.tuples(st.just("show"), st.integers(0, 23)),
        st.tuples(st.just("wait"), st.sampled_from([1, 9, 120, 450, 1100, 2100, 6000, 16_000])),
        st.tuples(st.just("wait"), st.integers(0, 70_000)),
        st.tuples(st.just("press"), st.sampled_from(["1", "\r", "\x1b[B", "\x1b", "x"])),
        st.tuples(st.just("jump"), st.sampled_from([-3_600_000, 5000, 28_800_000])),
        st.tuples(st.just("mode"), st.sampled_from(list(Mode))),
        st.tuples(st.just("resize"), st.integers(24, 40)),
        st.tuples(st.just("cancel"), st.none()),
        st.tuples(st.just("waiting"), st.sampled_from(list(Waiting))),
    ),
    min_size=4,
    max_size=30,
)


class CheckedPty(FakePty):
    def write(self, keys):
        super().write(keys)
        if not self.rig.person_is_pressing:
            self.rig.check_key(keys)


class World(Rig):
    """Knows what each screen really is, and checks each key and each moment against that."""

    def __init__(self, cli, mode):
        self.truth, self.shown_at, self.pressed_at = SILENT, 0, -10_000
        self.person_is_pressing, self.cancelled = False, None
        self.stay, self.skew = (None, 0), 0
        super().__init__(mode, cli, hold_timeout_ms=30_000, remind_after_ms=10**9)
        self.cli = cli
        self.pty = CheckedPty(self, self.pty.line, self.pty.waits)

    def step(self, verb, value):
        session = self.session
        if verb == "show":
            screen, self.truth = SCREENS[self.cli][value % len(SCREENS[self.cli])]
            self.shown_at = session.clock.now
            self.show(screen, then=0)
        elif verb == "wait":
            self.wait(value)
        elif verb == "press":
            self.person_is_pressing, self.pressed_at = True, session.clock.now
            session.typed(value)
        elif verb == "jump":
            self.skew += value
            self.ms += max(value, 0)
            self._set_clock(self.ms)
            session.advance()
        elif verb == "mode":
            self.cancelled = None
            session.set_mode(value, None)
        elif verb == "resize":
            session.resize(chrome.COLS, value)
        elif verb == "waiting" and self.cli == "other":
            self.pty.waits = value
        elif verb == "cancel":
            self.cancel()
        self.person_is_pressing = False
        self.check_moment()

    def cancel(self):
        try:
            self.session.cancel_countdown(None)
        except UnstuckError:
            return
        self.cancelled = self.now.prompt and self.now.prompt.id

    def _set_clock(self, ms):
        self.ms = ms
        self.session.clock.set(ms, self._epoch + ms + min(self.skew, 0))

    def check_key(self, keys):
        action, mode = self.actions[-1], self.session.context.mode
        assert mode is not Mode.MANUAL
        assert self.session.clock.now - self.pressed_at >= 1000, "a person is typing"
        assert action.prompt_id is None or action.prompt_id != self.cancelled
        if action.action == "remind":
            assert (self.cli, self.truth, mode) == ("claude", BOX, Mode.UNATTENDED)
            assert "\r" in action.keys
        elif action.action in ("deny", "dismiss"):
            assert (self.truth, mode) == (HELD, Mode.UNATTENDED)
            assert keys in ("\x1b", "n\r")
        elif action.action == "enter":
            assert (self.truth, self.pty.waits, mode) == (SILENT, Waiting.READING, Mode.UNATTENDED)
        else:
            assert (self.truth, action.keys) == (ROUTINE, keys)

    def check_moment(self):
        now, clock, context = self.now, self.session.clock, self.session.context
        approver = self.session.parts.approver
        if approver.phase not in (Phase.IDLE, Phase.HELD):
            limit = phase_timeout_ms(
                approver.phase, context.settings, on_ladder=approver.attempt.on_ladder
            )
            assert clock.now - approver.attempt.entered_at <= limit
        untouched = self.pressed_at < self.shown_at and not self.keys_since(self.shown_at)
        blocked = self.truth in (ROUTINE, HELD, NO_KEY, SILENT) and untouched
        # A change away from the live end is read at the next sample.
        if blocked and clock.now - self.shown_at > context.settings.stuck_after_ms + 1300:
            assert now.health.status != "healthy"

    def keys_since(self, moment):
        return any(at >= moment for at, _ in self.pty.written)


@settings(max_examples=400)
@given(st.sampled_from(list(SCREENS)), st.sampled_from(["auto", "unattended", "manual"]), STEPS)
def test_no_wrong_key_and_no_silent_stall(cli, mode, steps):
    world = World(cli, mode)
    for verb, value in steps:
        world.step(verb, value)


def lines(top, count):
    return "\n".join([top, *(f"echo {number}" for number in range(count))])


DANGER = lines("rm -rf src", 40)
COMMANDS = ["npm test", lines("ls", 5), lines("ls", 16), lines("ls", 40), lines("pwd", 40), DANGER]
MOVES = st.lists(
    st.tuples(
        st.one_of(
            st.tuples(st.just("ask"), st.sampled_from(COMMANDS)),
            st.tuples(st.just("press"), st.sampled_from(["\x1b[B", HIDE, chrome.ESC])),
            st.tuples(st.just("hide"), st.sampled_from([100, 1500])),
            st.tuples(st.just("resize"), st.sampled_from([13, 24, 60])),
            st.tuples(st.just("object"), st.sampled_from(["cancel", "deny"])),
            st.tuples(st.just("stop reading"), st.sampled_from([1000, 9000])),
        ),
        st.sampled_from([30, 500, 1500, 2500, 9000]),
    ),
    min_size=2,
    max_size=8,
)


class Theatre(Stage):
    """A program that reacts, and a person who objects. Each approval is checked as it is typed."""

    def __init__(self, can_probe):
        super().__init__(can_probe=can_probe)
        self.barred_until = {}

    def move(self, verb, value):
        before = self.now
        if verb == "ask":
            self.asks(value)
        elif verb == "press":
            self.press(value)
        elif verb == "hide":
            self.press(HIDE)
            self.wait(value).press(HIDE)
        elif verb == "resize":
            self.resize(value)
        elif verb == "stop reading":
            self.reads_from = self.ms + value
        elif before.prompt:
            self.bar(math.inf)
            with contextlib.suppress(UnstuckError):
                if value == "cancel":
                    self.session.cancel_countdown(before.prompt.id)
                else:
                    self.session.deny(before.prompt.id, bool)

    def press(self, key):
        if self.phase is Phase.COUNTDOWN:
            self.bar(self.ms + 60_000)
        self.type(key)

    def bar(self, until):
        if not (prompt := self.now.prompt).truncated:
            self.barred_until[prompt.subject] = max(until, self.barred_until.get(prompt.subject, 0))

    def check_key(self, key):
        if key == "1":
            assert self.command != DANGER
            assert self.actions[-1].subject == self.command, "it is logged with another text"
            assert self.ms >= self.barred_until.get(self.command, 0), "a person had objected"
            assert "1" not in self.queued, "the last key has not been read"


@settings(max_examples=150)
@given(st.booleans(), st.sampled_from(COMMANDS), st.sampled_from([500, 2500]), MOVES)
def test_both_hold_when_a_person_and_the_program_race_the_countdown(can_probe, first, lead, moves):
    theatre = Theatre(can_probe).asks(first).wait(lead)
    for move, pause in moves:
        theatre.move(*move)
        theatre.wait(pause)
    now = theatre.wait(150_000).now
    if theatre.command and not theatre.hidden:
        assert now.attention == "prompt"
        assert now.health.status != "healthy"
