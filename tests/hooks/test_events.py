"""Each CLI's events, as the session gets them."""

import json
import os

import pytest

from tests.support.repositories import git, repository
from unstuck import limits

PATCH = """*** Begin Patch
*** Update File: a.txt
*** Move to: moved.txt
@@
 one
-two
+2
*** Delete File: b.txt
*** Update File: c.txt
@@ second
-same
+changed
*** Add File: ../new.txt
+new
*** End Patch"""


def bodies(call):
    return [
        (os.path.relpath(each.path, call.cwd), each.kind, each.diff.split("\n", 2)[2])
        for each in call.changes
    ]


async def test_a_patch_names_every_file(hooked, project):
    (project / "a.txt").write_text("one\ntwo\n")
    (project / "b.txt").write_text("gone\n")
    (project / "c.txt").write_text("first\nsame\nsecond\nsame\n")
    call = await hooked("codex").call("apply_patch", {"command": PATCH})
    assert bodies(call) == [
        ("a.txt", "delete", "@@ -1,2 +0,0 @@\n-one\n-two\n"),
        ("moved.txt", "add", "@@ -0,0 +1,2 @@\n+one\n+2\n"),
        ("b.txt", "delete", "@@ -1,1 +0,0 @@\n-gone\n"),
        ("c.txt", "update", "@@ -1,4 +1,4 @@\n first\n same\n second\n-same\n+changed\n"),
        ("../new.txt", "add", "@@ -0,0 +1,1 @@\n+new\n"),
    ]
    assert call.paths == tuple(each.path for each in call.changes)


async def test_an_indented_header_names_a_file_too(hooked, project):
    patch = "*** Begin Patch\n*** Add File: a\n+x\n  *** Delete File: ../b\n*** End Patch"
    call = await hooked("codex").call("apply_patch", {"command": patch})
    assert call.paths == (str(project / "a"), str(project.parent / "b"))


@pytest.mark.parametrize(
    ("cli", "tool", "arguments", "cause"),
    [
        ("codex", "apply_patch", {"command": "*** Add File: a\n*** Copy to: b"}, "line 2"),
        ("codex", "apply_patch", {"command": ""}, "names no file"),
        ("codex", "Bash", {"command": ["rm", "a"]}, "`command` is not text"),
        ("claude", "Write", {"content": ""}, "`file_path` is not text"),
        ("claude", "Read", {"file_path": "a\0"}, "NUL"),
        ("gemini", "write_file", {"file_path": "link/../a", "content": ""}, "after a link"),
    ],
)
async def test_a_call_that_is_not_understood_has_a_fault(
    hooked, project, home, cli, tool, arguments, cause
):
    (project / "link").symlink_to(home)
    call = await hooked(cli).call(tool, arguments)
    assert call.tool == tool and cause in call.fault


@pytest.mark.parametrize(("cli", "tool"), [("claude", "Edit"), ("gemini", "replace")])
async def test_a_replacement_is_shown_in_its_file(hooked, project, cli, tool):
    agent, edit = hooked(cli), {"file_path": "a", "old_string": "n50", "new_string": "x\ud800"}
    alone = "@@ -1,1 +1,1 @@\n-n50\n+x�\n"
    os.mkfifo(project / "a")
    assert bodies(await agent.call(tool, edit)) == [("a", "update", alone)]
    (project / "a").unlink()
    (project / "a").write_bytes(b"".join(b"n%d\r\n" % n for n in range(1, 100)))
    in_file = "@@ -47,7 +47,7 @@\n n47\n n48\n n49\n-n50\n+x�\n n51\n n52\n n53\n"
    assert bodies(await agent.call(tool, edit)) == [("a", "update", in_file)]


async def test_diffs_and_arguments_are_cut_but_paths_are_not(hooked):
    agent = hooked("codex")
    patch = "".join(f"*** Add File: {n}\n" + f"+{'a line ' * 10}\n" * 4000 for n in range(12))
    call = await agent.call("apply_patch", {"command": patch})
    assert len(call.paths) == 12 and all(each.truncated for each in call.changes)
    assert len(call.changes[0].diff) == limits.DIFF_CHARACTERS
    assert sum(len(each.diff) for each in call.changes) == limits.ALL_DIFFS_CHARACTERS
    arguments = (await agent.call("mcp__shop__buy", {"item": "x" * 99_999})).arguments
    assert len(arguments) == limits.ARGUMENTS_CHARACTERS and arguments.endswith("…")


@pytest.mark.parametrize(
    ("tool", "arguments", "details"),
    [
        ("run_shell_command", {"command": "ls"}, {"type": "exec", "command": "ls"}),
        ("write_file", {"file_path": "a", "content": ""}, {"type": "edit", "filePath": "a"}),
        ("read_file", {"file_path": "a"}, {"type": "info", "title": "Confirm: ReadFile"}),
        ("mcp_shop_look_up", {}, {"type": "mcp", "serverName": "shop", "toolName": "look_up"}),
    ],
)
async def test_geminis_dialog_has_the_key_of_its_call(hooked, tool, arguments, details):
    agent, mcp = hooked("gemini"), {"server_name": "shop", "tool_name": "look_up"}
    call = await agent.call(tool, arguments, mcp_context=mcp if "mcp" in tool else None)
    asked = await agent.event("Notification", details={**details, "prompt": "a"})
    assert (asked.kind, asked.call.key) == ("asked", call.key)
    assert call.tool == tool.replace("mcp_shop_", "mcp__shop__")


async def test_geminis_command_runs_in_its_own_folder(hooked, project):
    call = await hooked("gemini").call("run_shell_command", {"command": "ls", "dir_path": "data"})
    assert (call.cwd, call.worktree) == (str(project / "data"), str(project))


async def test_geminis_answer_comes_from_the_transcript(hooked, home):
    agent, transcript = hooked("gemini"), home / "chat.jsonl"

    async def answer(*records):
        transcript.write_text("".join(f"{json.dumps(each)}\n" for each in records))
        fields = {"transcript_path": str(transcript), "prompt_response": "Do Done."}
        return (await agent.event("AfterAgent", **fields)).text

    done = {"type": "gemini", "content": "Done."}
    assert await answer(done, {"$set": {}}) == "Done."
    assert await answer(done, {"type": "user", "content": []}) is None


async def test_the_server_does_not_read_geminis_transcript_itself(hooked, monkeypatch):
    monkeypatch.setattr("unstuck.adapters.gemini_hooks._last_answer", lambda _: str(os.getpid()))
    assert int((await hooked("gemini").event("AfterAgent")).text) != os.getpid()


async def test_only_a_worktree_of_the_same_repository_is_a_project(hooked, project, tmp_path):
    linked = project / ".claude/worktrees/feat"
    git(repository(project, {"src/a": "a"}), "worktree", "add", linked)
    repository(tmp_path / "other", {})
    agent = hooked("claude", "-w", "feat")
    for cwd, root in ((linked / "src", linked), (tmp_path / "other", project)):
        assert (await agent.call("Bash", {"command": "ls"}, cwd=str(cwd))).worktree == str(root)


async def test_a_background_tasks_notice_is_no_message(hooked):
    agent = hooked("claude")
    assert (await agent.event("UserPromptSubmit", prompt="Go")).text == "Go"
    assert (await agent.event("UserPromptSubmit", prompt="<task-notification>…")).text is None


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ([{"label": "Red"}, {"label": "Blue"}], ["Red", "Blue", "All of the above", "Or name one"]),
        ([{"label": 7}], []),
        (None, []),
    ],
)
async def test_geminis_question_has_the_rows_that_it_draws(hooked, options, rows):
    asked = {"question": "Which?", "multiSelect": True, "placeholder": "Or name one"}
    call = await hooked("gemini").call("ask_user", {"questions": [asked | {"options": options}]})
    assert [row.label for each in call.questions for row in each.rows] == rows
    assert call.fault is None
