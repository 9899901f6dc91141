"""A session on a fake clock, with a PTY that the test plays."""

from datetime import UTC, datetime

from tests.detect.pictures import PROFILES
from tests.session.chrome import COLS
from unstuck.core.host import LineSettings, Waiting
from unstuck.errors import FileError, UnstuckError
from unstuck.replay import Player, Recording
from unstuck.replay.player import NoPty
from unstuck.settings import Settings
from unstuck.shapes import Mode
from unstuck.shapes.actions import Action

MIDNIGHT = datetime(2027, 1, 1, tzinfo=UTC).timestamp()
LINE_MODE, RAW_MODE = LineSettings(True, True), LineSettings(False, False)


class FakePty(NoPty):
    def __init__(self, rig, line, waits):
        self.rig, self.line, self.waits = rig, line, waits
        self.written, self.sizes = [], []
        self.unread = self.shell = False
        self.alone = True
        self.cpu_share = 0.0

    def write(self, keys):
        self.written.append((self.rig.ms, keys))

    def set_size(self, cols, rows):
        self.sizes.append((cols, rows))
        return True

    def line_settings(self):
        return self.line

    def waiting(self):
        return self.waits

    def reads_alone(self):
        return self.alone

    def has_unread_input(self):
        return self.unread

    def at_shell(self):
        return self.shell

    def work_seconds(self):
        return self.cpu_share * self.rig.ms / 1000


class FakeChecks:
    def __init__(self, session):
        self.session, self.lines, self.ended = session, [], None

    def start(self, line, timeout_ms, ended):
        self.lines.append(line)
        self.ended = ended

    def cancel(self):
        self.ended = None

    def end(self, exit_code, output):
        ended, self.ended = self.ended, None
        ended(exit_code, output)
        self.session.advance()


class Request:
    """The outcome of something that a person asked for."""

    def __init__(self):
        self.finished, self.error = False, None

    def __call__(self, error):
        self.finished, self.error = True, error

    @property
    def code(self):
        assert self.finished
        return self.error and self.error.code


class Rig(Player):
    def __init__(self, mode="auto", cli="claude", **settings):
        self.alerts, self.questions, self.outcomes = [], [], []
        self.restarts = self.client_repaints = 0
        self.audit_fails = self.has_llm = False
        recording = Recording(COLS, 24, (), started=MIDNIGHT)
        super().__init__(
            recording,
            PROFILES.named(cli),
            cwd="/srv/shop",
            mode=Mode(mode),
            settings=Settings(**settings),
        )
        self.checks = self.session.context.checks = FakeChecks(self.session)
        plain = cli == "other"
        self.pty = FakePty(
            self, LINE_MODE if plain else RAW_MODE, Waiting.READING if plain else Waiting.POLLING
        )

    def show(self, text, then=20):
        self.session.output(text.replace("\r\n", "\n").replace("\n", "\r\n"))
        return self.wait(then)

    def wait(self, ms):
        self.run_until(self.ms + ms)
        return self

    def wait_for_key(self, most=10_000_000):
        """Returns the next thing that is typed, with the clock standing at that moment."""
        count, end = len(self.pty.written), self.ms + most
        while len(self.pty.written) == count:
            deadline = self.session.clock.deadline
            assert deadline is not None and deadline <= end, (
                f"no key came: {self.session.explain()}"
            )
            self.run_until(deadline)
        return self.pty.written[count][1]

    def type(self, keys):
        """A person's keys are left out of `written`, unless they had to wait behind an Esc."""
        count = len(self.pty.written)
        self.session.typed(keys)
        del self.pty.written[count : count + 1]
        return self

    def ask(self, verb, *arguments, then=400):
        request = Request()
        try:
            getattr(self.session, verb)(*arguments, request)
        except UnstuckError as error:
            request(error)
        self.wait(then)
        return request

    @property
    def now(self):
        return self.session.snapshot()

    @property
    def phase(self):
        return self.now.approval.phase

    @property
    def keys(self):
        return [keys for _, keys in self.pty.written]

    @property
    def actions(self):
        return [each.params for each in self.notifications if isinstance(each.params, Action)]

    @property
    def action_names(self):
        return [action.action for action in self.actions]

    def record(self, action, answer):
        if self.audit_fails:
            raise FileError("audit.jsonl", "No space left on device")

    def alert(self, reason):
        self.alerts.append(reason)

    def consult(self, question):
        if self.has_llm:
            self.questions.append(question)
        return self.has_llm

    def restart(self):
        self.restarts += 1

    def repaint_clients(self):
        self.client_repaints += 1

    def prompt_ended(self, kind, outcome):
        self.outcomes.append(outcome)
