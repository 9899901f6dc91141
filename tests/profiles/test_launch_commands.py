"""How a command is started again, behind each launcher and shell."""

import json
import shlex
import subprocess

import pytest

from tests.detect.pictures import PROFILES
from unstuck.agents.starting.conversations import Conversation
from unstuck.profiles.invocations import parse_invocation, restart_repeats

ID = "aaaaaaaa-0000-4000-8000-000000000000"


def parse(command):
    return parse_invocation(PROFILES.recognise(command), command)


def repeats(command):
    return restart_repeats(PROFILES.recognise(command), command, PROFILES)


@pytest.mark.parametrize(
    "program",
    [
        "nice -n 5 claude",
        "caffeinate -i -t 60 claude",
        "env -u X A=1 claude",
        "pnpm dlx @anthropic-ai/claude-code@2",
        "yarn dlx @anthropic-ai/claude-code",
        "npm exec --yes -- @anthropic-ai/claude-code",
        "npx -p @anthropic-ai/claude-code claude",
        "timeout -k 5 8h nohup claude",
        "bwrap --ro-bind / / --bind claude /mnt --unshare-pid claude",
        "nono run --allow-cwd --profile claude -- claude",
        "srt -s mine.json -- claude",
        "sudo -u me direnv exec . claude",
        "node --no-warnings /opt/node_modules/@anthropic-ai/claude-code/cli.js",
    ],
)
def test_a_launcher_is_kept_and_the_task_is_left_out(program):
    command = shlex.split(f"{program} --model opus 'fix it'")
    assert parse(command).resuming(ID) == shlex.split(f"{program} --resume {ID} --model opus")
    assert not repeats(command)


@pytest.mark.parametrize("command", ["npm exec claude", "npm exec claude -- go"])
def test_npm_is_kept_from_taking_the_options(command):
    assert shlex.join(parse(command.split()).resuming(ID)) == f"npm exec -- claude --resume {ID}"


@pytest.mark.parametrize(
    ("script", "again"),
    [
        ('claude "fix it; then (test)"', "claude --resume ID"),
        (
            "cd ~/a && A=1 exec claude 'go' -n 'a b'",
            "cd ~/a && A=1 exec claude --resume ID -n 'a b'",
        ),
        ('claude "$(cat "a b" | tr ")" x)" --model $M', "claude --resume ID --model $M"),
        ("claude go --add-dir ~/a/* 2>log # go", "claude --resume ID --add-dir ~/a/* 2>log # go"),
        ("nvm use 20\ncodex \\\n  'a\nb'; exec zsh", "nvm use 20\ncodex resume ID; exec zsh"),
        ("""bash -lc "nice claude 'go'" """, "bash -lc 'nice claude --resume ID' "),
    ],
)
def test_only_the_clis_arguments_change_in_a_script(script, again):
    command = ["/bin/sh", "-c", script, "name"]
    assert parse(command).resuming("ID") == ["/bin/sh", "-c", again, "name"]
    assert not repeats(command)


@pytest.mark.parametrize(
    "arguments",
    [
        r"""'it'\''s' "a \"b\" \$c" d\ e""",
        '"$(echo "a  b")" "`echo c`" "${A:-x y}" a#b',
        '--model "$A" -- \'--\' "é\n;"',
    ],
)
def test_a_real_shell_gives_the_cli_the_same_words_on_its_first_start(tmp_path, arguments):
    cli = tmp_path / "claude"
    cli.write_text("#!/bin/sh\nprintf '[%s]' \"$@\"")
    cli.chmod(0o755)
    inner = ["sh", "-c", f"{cli} {arguments}"]
    for command in (inner, ["sh", "-c", shlex.join(inner)]):
        given = subprocess.check_output(command, text=True)
        first = subprocess.check_output(parse(command).first(ID), text=True)
        assert first == f"[--session-id][{ID}]{given}"


@pytest.mark.parametrize(
    "script",
    [
        "claude -p go",
        "codex exec go",
        "claude --unheard-of value",
        "ssh host claude go",
        "docker run -it box sh -c 'gemini -i go'",
        "env -S 'claude go'",
        "npm run claude",
        "npm exec claude go --model opus",
        "cat task |\n claude",
        "claude < task",
        "claude 2>log go",
        "claude $FLAGS go",
        'claude "$@"',
        'sh -c "claude $TASK"',
        "claude one; claude two",
        "while :; do claude go; done",
        "for n in 1 2\ndo\nclaude go\ndone",
        "claude 'go",
        "nice " * 5000 + "claude go",
    ],
    ids=lambda script: script[:40],
)
def test_a_command_that_can_not_be_taken_apart_may_repeat_work(script):
    assert parse(["sh", "-c", script]) is None
    assert repeats(["sh", "-c", script])


@pytest.mark.parametrize("script", ["./migrate && claude go", "claude go && git push"])
def test_so_may_the_rest_of_a_script(script):
    command = ["sh", "-c", script]
    assert parse(command).resuming("ID")[2] == script.replace("go", "--resume ID")
    assert repeats(command)


@pytest.mark.parametrize("command", ["npm run dev", "bash", "ssh host claude", "vim claude.md x"])
def test_other_commands_show_no_task(command):
    assert not repeats(command.split())


@pytest.mark.parametrize(
    "script",
    [
        "CLAUDE_CONFIG_DIR=~/work claude",
        'export CLAUDE_CONFIG_DIR="$HOME/work"; claude',
        "cd ~ && env -C work CLAUDE_CONFIG_DIR=. claude",
    ],
)
def test_the_conversation_is_looked_for_where_the_script_puts_it(tmp_path, script):
    file = tmp_path / f"work/projects/shop/{ID}.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"type": "user"}))
    env = {"HOME": str(tmp_path)}
    assert Conversation(PROFILES.named("claude"), ["sh", "-c", script], "/", env, ID).resumes


def test_a_task_that_was_begun_is_not_given_again_though_its_files_are_not_found(tmp_path):
    env = {"HOME": str(tmp_path)}
    conversation = Conversation(PROFILES.named("claude"), ["sudo", "claude", "go"], "/", env)
    assert "go" in conversation.launch()
    conversation.note_turn()
    assert "go" not in conversation.launch()


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo m >> log && claude task", True),
        ("> log; claude task", True),
        ("export A=$(./migrate); claude task", True),
        ('A="`./migrate`"; claude task', True),
        ("A=$(./migrate) claude task", True),
        ("source env.sh >/dev/null 2>&1; claude task", False),
        ("echo '$(date)' >&2; claude task 2>errors", False),
        ('claude "$(cat task.md)"', False),
    ],
)
def test_a_redirection_or_a_substitution_in_the_setup_is_work(script, expected):
    assert repeats(["sh", "-c", script]) is expected
