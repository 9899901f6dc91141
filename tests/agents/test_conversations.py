"""The files here are laid out as the CLIs lay them out; the live tests check that they still do."""

import json
import os
import shlex
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from tests.detect.pictures import PROFILES
from unstuck.agents.starting.conversations import Conversation

OWN, SIBLING, CLEARED = (f"{digit * 8}-0000-4000-8000-000000000000" for digit in "abc")


class Home:
    def __init__(self, path):
        self.path = path

    def conversation(self, command, id=None, cli=None):
        words = shlex.split(command)
        cli = cli or next(name for name in ("claude", "codex", "gemini") if name in command)
        env = {"HOME": str(self.path)}
        return Conversation(PROFILES.named(cli), words, str(self.path / "shop"), env, id)

    def write(self, name, *records):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        return file

    def store(self, id):
        self.write(f".claude/projects/shop/{id}.jsonl", {"type": "mode"}, {"type": "user"})
        self.rollout(id)
        self.chat(id, "hello")

    def rollout(self, id, **about):
        name = f".codex/sessions/2026/12/25/rollout-2026-12-25T04-00-00-{id}.jsonl"
        return self.write(name, {"payload": {"id": id, **about}})

    def chat(self, id, *texts, headed=True):
        header = [{"sessionId": id, "projectHash": "0"}] if headed else []
        said = [
            {"type": "user", "content": [{"text": text}], "timestamp": soon()}
            for text in ("<session_context>", *texts)
        ]
        return self.write(f".gemini/tmp/shop/chats/session-1-{id[:8]}.jsonl", *header, *said)

    def log(self, *typed):
        entries = [{"sessionId": id, "message": text, "timestamp": soon()} for id, text in typed]
        self.write(".gemini/tmp/shop/logs.json", entries)


def soon():
    return datetime.fromtimestamp(time.time() + 2, UTC).isoformat()


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.fixture
def holding():
    """Starts a process that keeps these files open, and gives its pid."""
    processes = []

    def start(*files):
        descriptors = [os.open(file, os.O_RDONLY) for file in files]
        command = [sys.executable, "-I", "-S", "-c", "import sys; sys.stdin.read()"]
        processes.append(subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=descriptors))
        for descriptor in descriptors:
            os.close(descriptor)
        return processes[-1].pid

    yield start
    for process in processes:
        process.communicate()


def launched(conversation):
    return shlex.join(conversation.launch()).replace(conversation.id or "ID", "ID")


@pytest.mark.parametrize(
    ("command", "first", "again"),
    [
        ("claude", "claude --session-id ID", "claude --resume ID"),
        (
            "/opt/claude --permission-mode plan 'fix it' --add-dir a b",
            "/opt/claude --session-id ID --permission-mode plan 'fix it' --add-dir a b",
            "/opt/claude --resume ID --permission-mode plan --add-dir a b",
        ),
        (
            "env A=1 npx -y @anthropic-ai/claude-code@2 -- --fix",
            "env A=1 npx -y @anthropic-ai/claude-code@2 --session-id ID -- --fix",
            "env A=1 npx -y @anthropic-ai/claude-code@2 --resume ID",
        ),
        ("claude -c --verbose go", None, "claude --resume ID --verbose"),
        ("claude -r --new=1 --newer", None, "claude --resume ID --new=1 --newer"),
        (f"claude --resume {SIBLING} --fork-session -w fix", None, "claude --resume ID"),
        ("codex -s read-only -i a.png -- go", None, "codex resume ID -s read-only"),
        ("codex -c a=1 resume --last -p work go", None, "codex resume ID -c a=1 -p work"),
        (
            "gemini -i go --approval-mode default -s false",
            "gemini --session-id ID -i go --approval-mode default -s false",
            "gemini --resume ID --approval-mode default -s false",
        ),
        ("gemini --resume=latest -y", None, "gemini --resume ID -y"),
    ],
)
def test_the_first_start_and_a_later_one(home, command, first, again):
    assert launched(home.conversation(command)) == (first or command)
    home.store(OWN)
    later = home.conversation(command, OWN)
    assert later.resumes
    assert (launched(later), later.id) == (again, OWN)


@pytest.mark.parametrize(
    ("command", "cli"),
    [
        ("aider --yes", "other"),
        ("sh -c 'cat task | claude'", "claude"),
        ("ssh host claude", "claude"),
        ("claude -p go", "claude"),
        ("claude mcp list", "claude"),
        ("claude --unheard-of value", "claude"),
        ("claude -cp", "claude"),
        ("codex exec go", "codex"),
        ("gemini --prompt=go", "gemini"),
    ],
)
def test_a_command_that_is_not_understood_is_left_alone(home, command, cli):
    home.store(OWN)
    conversation = home.conversation(command, OWN, cli)
    conversation.refresh(os.getpid())
    assert not conversation.resumes
    assert conversation.launch() == conversation.launch() == shlex.split(command)


@pytest.mark.parametrize("id", [OWN, "", "*", "--last"])
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("claude --continue -w fix", "claude --session-id ID -w fix"),
        ("claude go", "claude --session-id ID"),
        ("codex resume --last --no-daemon", "codex --no-daemon"),
        ("gemini -r latest", "gemini --session-id ID"),
    ],
)
def test_the_latest_conversation_never_stands_in_for_a_lost_one(home, command, expected, id):
    home.store(SIBLING)
    conversation = home.conversation(command, id)
    assert not conversation.resumes
    assert launched(conversation) == expected
    assert conversation.id not in (OWN, SIBLING)


@pytest.mark.parametrize("cli", ["claude", "gemini"])
def test_a_start_that_came_to_nothing_is_made_again_under_a_new_id(home, cli):
    conversation = home.conversation(f"{cli} go")
    conversation.launch()
    unused = conversation.id
    home.write(f".claude/projects/shop/{unused}.jsonl", {"type": "mode"})
    home.chat(unused)
    conversation.refresh(os.getpid())
    assert launched(conversation) == f"{cli} --session-id ID go"
    assert conversation.id != unused


def test_the_users_own_id_is_kept(home):
    conversation = home.conversation(f"claude --session-id={OWN}")
    assert (launched(conversation), conversation.id) == ("claude --session-id=ID", OWN)


def test_a_config_folder_set_on_the_command_line(home):
    home.write(f"work/projects/shop/{OWN}.jsonl", {"type": "user"})
    assert home.conversation(f"env CLAUDE_CONFIG_DIR={home.path}/work claude", OWN).resumes


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"sessionId": CLEARED, "startedAt": 10**13}, CLEARED),
        ({"sessionId": SIBLING, "startedAt": 0}, OWN),
        ({"sessionId": "--continue", "startedAt": 10**13}, None),
        (["another", "format"], OWN),
    ],
)
def test_claude_names_its_conversation_by_pid(home, holding, record, expected):
    conversation, pid = home.conversation("claude", OWN), holding()
    home.write(f".claude/sessions/{pid}.json", record)
    conversation.refresh(pid)
    assert conversation.id == expected


def test_codex_is_in_the_open_conversation_that_moved_last(home, holding):
    files = [home.rollout(OWN), home.rollout(CLEARED), home.rollout(SIBLING, thread_source="sub")]
    for age, file in enumerate(files):
        os.utime(file, (age, age))
    conversation = home.conversation("codex")
    conversation.refresh(holding(*files))
    assert conversation.id == CLEARED


@pytest.mark.parametrize("agents", [1, 2])
def test_in_the_codex_daemon_only_a_sole_new_conversation_is_taken(home, holding, agents):
    conversation = home.conversation("codex")
    conversation.launch()
    now = f"{round(time.time() * 1000) + 1:012x}"
    ids = [f"{now[:8]}-{now[8:]}-7000-8000-{number:012}" for number in range(agents)]
    for id in (*ids, "00000000-0000-7000-8000-000000000000"):
        home.rollout(id)
        home.write(f".codex/tui-thread-reference-capabilities/{id}")
    conversation.refresh(holding())
    assert conversation.id == (ids[0] if agents == 1 else None)


@pytest.mark.parametrize(
    ("typed", "sibling_says", "expected"),
    [
        ([(OWN, "/clear"), (SIBLING, "other"), (OWN, "next")], "other", CLEARED),
        ([(SIBLING, "/clear"), (SIBLING, "next"), (OWN, "hello")], "other", OWN),
        ([(OWN, "/clear"), (SIBLING, "next"), (OWN, "next")], "next", None),
    ],
)
def test_gemini_is_followed_through_a_clear(home, holding, typed, sibling_says, expected):
    home.chat(OWN, "hello")
    conversation, pid = home.conversation("gemini", OWN), holding()
    conversation.launch()
    home.log(*typed)
    home.chat(CLEARED, "next")
    home.chat(SIBLING, sibling_says)
    conversation.refresh(pid)
    assert conversation.id == expected


def test_a_gemini_file_that_lost_its_header_gets_it_back_once(home):
    file = home.chat(OWN, "hello", headed=False)
    before = file.read_text()
    conversation = home.conversation("gemini", OWN)
    assert launched(conversation) == "gemini --resume ID"
    conversation.refresh(os.getpid())
    assert json.loads(file.read_text().removeprefix(before))["sessionId"] == OWN


@pytest.mark.parametrize(("cli", "looks"), [("claude", 0), ("codex", 0), ("gemini", 1)])
async def test_a_conversation_that_a_hook_named_is_only_looked_at_for_a_repair(home, cli, looks):
    home.store(OWN)
    conversation = home.conversation(cli)
    conversation.launch()
    assert conversation.needs_refresh
    conversation.hear(OWN)
    conversation.note_turn()
    for _ in range(looks):
        assert conversation.needs_refresh
        await conversation.refresh_in_child(os.getpid())
    assert not conversation.needs_refresh


def test_the_id_from_a_hook_wins_over_the_files_until_the_next_start(tmp_path):
    home = Home(tmp_path)
    home.store(OWN)
    conversation = home.conversation("claude")
    conversation.launch()
    record = {"sessionId": SIBLING, "startedAt": (time.time() + 60) * 1000}
    home.write(f".claude/sessions/{os.getpid()}.json", record)
    conversation.hear(OWN)
    conversation.hear("--not-an-id")
    conversation.refresh(os.getpid())
    assert conversation.launch() == ["claude", "--resume", OWN]
    conversation.refresh(os.getpid())
    assert conversation.id == SIBLING
