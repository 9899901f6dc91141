"""What hooks report of a call's end, and what they tell the model then."""

import json
import os

import pytest

from tests.support.repositories import repository
from unstuck.core.hooks import HookReply
from unstuck.project.file_state import file_state

FAILURE = {"tool_name": "Bash", "tool_input": {"command": "make"}}


async def test_two_runs_that_differ_in_numbers_and_order_have_one_digest(hooked):
    agent = hooked("claude")

    async def result(output):
        error = f"Exit code 3\n{output}"
        return (await agent.event("PostToolUseFailure", error=error, **FAILURE)).result

    first = await result("no rule\ntook 0.31s, pid 77\nExit code 0")
    assert (first.failed, first.exit_code) == (True, 3)
    assert first.digest == (await result("Exit code 0\ntook 12.5s, pid 1078\nno rule")).digest
    assert first.digest != (await result("no file\ntook 0.31s, pid 77\nExit code 0")).digest


async def test_codexs_status_comes_from_its_transcript(hooked, home):
    agent, transcript = hooked("codex"), home / "rollout.jsonl"
    items = [{"id": "mine", "exit_code": 3}, {"id": "other", "exit_code": 0}]
    transcript.write_text("".join(json.dumps({"payload": {"item": it}}) + "\n" for it in items))
    fields = FAILURE | {"tool_response": "no", "tool_use_id": "mine"}
    for path, code in ((transcript, 3), (home / "gone", None)):
        ended = await agent.event("PostToolUse", transcript_path=str(path), **fields)
        assert (ended.result.exit_code, ended.result.output) == (code, "no")


async def test_only_a_batch_with_a_refused_edit_is_heard_and_its_note_names_it(hooked):
    agent, edit = hooked("claude"), {"file_path": "a", "old_string": "x", "new_string": "y"}

    def batch(response):
        call = {"tool_name": "Edit", "tool_input": edit, "tool_response": response}
        return agent.start_hook("PostToolBatch", tool_calls=[call])

    assert await (await batch("Updated")).wait() == 0 and agent.heard.empty()
    process = await batch("<tool_use_error>String to replace not found")
    event, reply = await agent.heard.get()
    assert (event.kind, event.result.failed) == ("call_ended", True)
    reply(HookReply("note", "Stop it"))
    told = json.loads((await process.communicate())[0])["hookSpecificOutput"]
    assert told == {"hookEventName": "PostToolBatch", "additionalContext": "Stop it"}


@pytest.mark.parametrize("with_git", [True, False])
def test_files_have_a_new_state_only_with_new_words(tmp_path, with_git):
    if with_git:
        repository(tmp_path, {".gitignore": "node_modules\n"})
    (tmp_path / "node_modules").mkdir()

    def after(name, text):
        (tmp_path / name).write_text(text)
        return file_state(tmp_path, os.environ, 0)

    first = after("a.py", "one, in 0.3s")
    assert after("node_modules/b", "new") == first != after("a.py", "two, in 0.3s")
    assert after("a.py", "one, in 17.2s") == first != after("b.py", "")
