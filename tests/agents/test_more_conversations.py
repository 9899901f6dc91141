"""The files here are laid out as the CLIs lay them out; the live tests check that they still do."""

import os
import sqlite3
from contextlib import closing

import pytest

from tests.agents.test_conversations import CLEARED, OWN, SIBLING, Home, soon

FIRST, SUBAGENT, RIVAL = (f"ses_{letter * 26}" for letter in "Abc")


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def test_copilot_follows_the_lock_of_its_own_process(home):
    conversation = home.conversation("copilot -i task --model m", cli="copilot")
    conversation.launch()
    for id, pid in ((CLEARED, os.getpid()), (SIBLING, 1)):
        home.write(f".copilot/session-state/{id}/events.jsonl", {"type": "user.message"})
        lock = home.write(f".copilot/session-state/{id}/inuse.{pid}.lock")
        os.utime(lock, (0, lock.stat().st_mtime + 1))
    conversation.refresh(os.getpid())
    assert conversation.launch() == ["copilot", "--resume", CLEARED, "--model", "m"]


def test_qwen_follows_the_last_conversation_that_its_own_process_opened(home):
    conversation = home.conversation("qwen -i task", cli="qwen")
    conversation.launch()
    for at, (id, pid) in enumerate([(OWN, os.getpid()), (CLEARED, os.getpid()), (SIBLING, 1)]):
        home.write(f".qwen/projects/shop/chats/{id}.jsonl", {"type": "user"})
        record = {"pid": pid, "session_id": id, "started_at": at}
        file = home.write(f".qwen/projects/shop/chats/{id}.runtime.json", record)
        os.utime(file, (0, file.stat().st_mtime + 1))
    conversation.refresh(os.getpid())
    assert conversation.launch() == ["qwen", "--resume", CLEARED]


@pytest.mark.parametrize(("has_rival", "resumed"), [(False, ["--session", FIRST]), (True, [])])
def test_opencode_without_an_open_log_is_known_only_if_no_other_has_started(
    home, has_rival, resumed
):
    conversation = home.conversation("opencode web-shop --prompt task", cli="opencode")
    conversation.launch()
    log = home.write(".local/share/opencode/log/opencode.log")
    with closing(sqlite3.connect(log.parents[1] / "opencode.db")) as database, database:
        database.execute("create table session (id, parent_id)")
        sessions = [(FIRST, None), (SUBAGENT, FIRST), (RIVAL, None)]
        database.executemany("insert into session values (?, ?)", sessions)
    runs = {"a": [FIRST, SUBAGENT]} | ({"b": [RIVAL]} if has_rival else {})
    log.write_text(
        "".join(
            f"timestamp={soon()} level=INFO run={run} message={message}\n"
            for run, ids in runs.items()
            for message in ('"creating instance"', *(f"loop session.id={id}" for id in ids))
        )
    )
    conversation.refresh(os.getpid())
    assert conversation.launch() == ["opencode", *resumed, "web-shop"]


def test_aider_comes_back_to_a_history_of_its_own_with_its_files(home):
    conversation = home.conversation("aider cart.py --model m", cli="aider")
    _, history, *rest = conversation.launch()
    assert rest == ["cart.py", "--model", "m"]
    home.write(f"shop/{history.removeprefix('--chat-history-file=')}")
    assert conversation.launch() == ["aider", "--restore-chat-history", history, *rest]


def test_aider_keeps_a_history_that_the_user_has_chosen(home):
    conversation = home.conversation("aider --restore-chat-history", cli="aider")
    assert [conversation.launch() for _ in range(2)] == [["aider", "--restore-chat-history"]] * 2
