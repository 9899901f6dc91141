"""An error that is taller than a panel of 13 rows is no finished turn, and a tall answer is one."""

import subprocess

import pytest

from tests.agentlab.model import Fail, Say
from tests.support.live import ALL_LABS

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

# Gemini CLI takes repeated text for a loop.
TALL = " ".join(f"Check {number * 7919} of your organization failed." for number in range(36))


@pytest.mark.parametrize("lab", ALL_LABS, indirect=True)
def test_it_is_told_from_a_tall_answer(lab, start):
    def outcome_of(message):
        agent.call("send", text=message)
        now = agent.call("wait", until=["done", "error"], timeoutMs=90_000)
        return now["attention"] or now["health"]["reason"].partition(":")[0]

    subprocess.run(["git", "init", "--quiet", lab.project], check=True)
    agent = start(cols=106, rows=13)
    lab.model.reply(Say(TALL, chars_per_s=5000))
    assert outcome_of("Explain") == "done"
    # Claude Code tries again with fewer features.
    for _ in range(8):
        lab.model.reply(Fail(400, TALL))
    # OpenCode takes this error for one that passes, and a retry needs nobody yet.
    assert outcome_of("Go on") == ("Retrying" if lab.cli == "opencode" else "error")
