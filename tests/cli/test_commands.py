"""The short commands, against the real shared server."""

import json
import sys

import pytest

from tests.cli.scenes import BOX, dialog
from tests.support.client import UNSTUCK
from unstuck.cli.client.lookup import find_agent
from unstuck.cli.main import COMMANDS, main
from unstuck.errors import UnstuckError

QUICK = ["ls", "approve", "deny", "send", "wait", "kill", "restart", "mode", "pause", "stop"]
STORED = ["resume", "log", "learned", "report"]
HOSTILE = "\x1b]0;owned\x07\x9b2J\u202e"
LIST_IMPORTS = """
import sys
from unstuck.cli.main import main
for words in sys.argv[1:]:
    try:
        main(words.split())
    except SystemExit:
        pass
print(*sys.modules, file=sys.stderr)
"""


def imported_by(sandbox, *commands):
    done = sandbox.run(*commands, command=[sys.executable, "-c", LIST_IMPORTS])
    return set(done.stderr.splitlines()[-1].split())


def test_no_client_imports_the_server(sandbox, observer, puppet):
    puppet(rows=dialog("npm test")).spawn(observer).until_prompt()
    used = ["ls", "wait front", "mode front", "approve front", "kill front"]
    quick = imported_by(sandbox, *used, *(f"{name} --help" for name in QUICK))
    assert "unstuck.cli.commands.approve" in quick
    assert not quick & {"pygls", "lsprotocol", "asyncio", "attrs", "cattrs", "pyte", "wcwidth"}
    assert "logging" not in imported_by(sandbox, "ls")
    others = imported_by(sandbox, *(f"{name} --help" for name in [*STORED, "run", "top", "serve"]))
    assert "unstuck.cli.commands.report" in others
    assert not others & {"pygls", "lsprotocol"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: unstuck {name}")


def test_ls_puts_the_agent_that_asks_first(sandbox, observer, puppet):
    puppet("calm").spawn(observer, mode="auto").until_state("waiting")
    puppet("front", dialog("npm test")).spawn(observer).until_prompt()
    titles, first, second = (line.split() for line in sandbox.out("ls").splitlines())
    assert titles[:3] == ["ID", "NAME", "STATE"]
    assert (first[1:5], first[-3:]) == (
        ["front", "needs", "an", "answer"],
        ["[command]", "npm", "test"],
    )
    assert (second[1], second[4]) == ("calm", "auto")
    assert [agent["name"] for agent in sandbox.json("ls")["agents"]] == ["front", "calm"]


@pytest.mark.parametrize(
    ("words", "keys", "said"),
    [
        (["approve"], b"1", "front: approved [command] npm test\n"),
        (["approve", "--option", "2"], b"2", "front: picked option 2 for [command] npm test\n"),
        (["approve", "--force"], b"\r", "front: sent Enter\n"),
        (["deny"], b"\x1b", "front: denied [command] npm test\n"),
    ],
)
def test_an_answer_sends_one_key(sandbox, observer, puppet, words, keys, said):
    front = puppet(rows=dialog("npm test"))
    front.spawn(observer).until_prompt()
    assert sandbox.out(*words, "front") == said
    front.until_keys(keys)


def test_each_failure_has_its_exit_code_and_types_nothing(sandbox, observer, puppet):
    calm, asking = puppet("calm", BOX), puppet("asking", dialog("npm test"))
    calm.spawn(observer).until_state("waiting")
    asking.spawn(observer).until_prompt()
    observer.spawn("false", name="gone").until_state("exited")
    for words, code, cause in [
        ("wait calm --until nonsense", 2, "until"),
        ("approve nobody", 3, "no agent has the name or id 'nobody'; there is"),
        ("approve calm", 4, "calm is not asking anything"),
        ("approve asking --prompt p999", 4, "p999"),
        ("approve asking --prompt=", 2, "the id is empty"),
        ("deny asking --prompt=", 2, "the id is empty"),
        ("approve asking --force --prompt p999", 2, "takes no --prompt"),
        ("run -d --until 7am -- cat", 2, "the mode is manual"),
        ("wait gone --until prompt", 5, "gone has exited"),
        ("send asking hello", 6, "dialog"),
        ("wait calm --until prompt,error --timeout 10ms", 124, "Timed out"),
    ]:
        done = sandbox.run(*words.split())
        assert (done.returncode, done.stdout) == (code, ""), words
        assert cause in done.stderr
    assert calm.keys == asking.keys == b""


def test_ls_says_why_automation_leaves_a_prompt(sandbox, observer):
    observer.spawn("sh", "-c", "printf 'name: (shop) '; read x", mode="auto").until_prompt()
    assert "(It asks for an answer that only a person has)" in sandbox.out("ls")


def test_a_closed_stream_is_an_empty_one(sandbox, observer, puppet):
    puppet().spawn(observer)
    assert sandbox.out("ls", command=["sh", "-c", '"$@" <&- >&-', "sh", *UNSTUCK]) == ""


def test_send_wait_and_kill_by_id(sandbox, observer):
    agent = observer.spawn("sh", "-c", 'read a; read b; printf "Ship $a and $b? [y/N] "; read c')
    sandbox.out("send", agent.id, "two", "words")
    sandbox.out("send", agent.id, "-", stdin="more\n")
    assert "Ship two words and more?" in sandbox.out("wait", agent.id, "--until", "prompt")
    assert sandbox.json("kill", agent.id, "--remove")["activity"]["state"] == "exited"
    assert observer.call("agent/list")["agents"] == []


def test_a_restart_that_may_repeat_work_is_told_and_asked_about(sandbox, observer):
    agent = observer.spawn("sh", "-c", "cat; ./claude -p task")
    window = sandbox.window("restart", agent.id)
    window.until_shown("Restart it? [y/N]")
    window.type("\r")
    assert (window.exit_code(), agent.actions) == (1, [])
    done = sandbox.run("restart", agent.id)
    assert (done.returncode, "may repeat work" in done.stderr) == (0, True)


def test_mode_until_a_time_and_pause(sandbox, observer, puppet):
    puppet().spawn(observer)
    assert sandbox.out("mode", "front", "auto", "--until", "7am") == "front: auto until 07:00\n"
    assert sandbox.json("pause")["paused"] is True
    assert sandbox.out("mode", "front") == "front: auto until 07:00 (paused)\n"
    assert sandbox.json("pause", "--off")["paused"] is False


def test_an_allowed_command_is_logged_listed_and_forgotten(sandbox, observer, puppet):
    puppet("tidy", dialog("rm -rf old")).spawn(observer).until_prompt()
    sandbox.out("approve", "tidy", "--allow-here")
    assert observer.call("guard/check", command="rm -rf old")["hold"] is None
    assert "approve" in [action["action"] for action in sandbox.json("log", "tidy")["actions"]]
    (entry,) = sandbox.json("learned")["entries"]
    assert sandbox.out("learned").splitlines()[1].endswith("rm -rf old")
    sandbox.out("learned", "--forget", entry["id"])
    assert observer.call("guard/check", command="rm -rf old")["hold"]
    assert sandbox.run("learned", "--forget", entry["id"]).returncode == 2


def test_an_agents_text_puts_no_escape_into_any_output(sandbox, observer, tmp_path):
    folder = tmp_path / f"folder{HOSTILE}"
    folder.mkdir()
    script = "printf 'Ship \u202eit? [y/N] '; read x; read y"
    agent = observer.spawn("sh", "-c", script, name=f"name{HOSTILE}", cwd=str(folder))
    agent.until_prompt()
    commands = ["ls", "ls --json", f"approve {agent.id}", "log", "report --all", "kill nobody"]
    for done in (sandbox.run(*words.split()) for words in commands):
        output = done.stdout + done.stderr
        assert "owned" in output
        assert output.replace("\n", "").isprintable()
    assert json.loads(sandbox.out("ls", "--json"))["agents"][0]["name"] == f"name{HOSTILE}"


def test_looking_starts_no_server_and_creates_nothing(own_sandbox):
    for words, code in [("ls", 0), ("log", 0), ("report", 0), ("stop", 0), ("wait front", 3)]:
        assert own_sandbox.run(*words.split()).returncode == code
    assert own_sandbox.json("learned") == {"entries": []}
    assert not own_sandbox.home.exists()


AGENTS = [
    {"agentId": f"a{number}", "name": name, "activity": {"state": state}}
    for number, (name, state) in enumerate(
        [("web", "exited"), ("web", "idle"), ("twin", "idle"), ("twin", "idle"), ("a1", "idle")]
    )
]


@pytest.mark.parametrize(("name", "found"), [("web", "a1"), ("a0", "a0"), ("a1", "a1")])
def test_an_id_comes_before_a_name_and_a_running_agent_before_an_exited_one(name, found):
    assert find_agent(AGENTS, name)["agentId"] == found


@pytest.mark.parametrize(("name", "cause"), [("twin", r"a2 \(twin\), a3"), ("we", "no agent has")])
def test_a_name_is_never_guessed(name, cause):
    with pytest.raises(UnstuckError, match=cause):
        find_agent(AGENTS, name)
