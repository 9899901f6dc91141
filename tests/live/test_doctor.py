"""`unstuck doctor` beside each real CLI."""

import pytest

from tests.agentlab.model import Say
from tests.cli.sandbox import Sandbox

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]


def test_it_finds_the_tested_version_and_the_hooks_heard(lab):
    lab.model.reply(Say("Hello."))
    with Sandbox(lab.root, lab.env, home="unstuck") as sandbox:
        agent = sandbox.client().spawn(*lab.command, name="web")
        agent.call("send", text="Say hello")
        agent.until(lambda now: now["attention"] == "done")
        said = " ".join(sandbox.run("doctor").stdout.split())
        assert f"ok {lab.cli} " in said and "ok hooks web: heard" in said, said
