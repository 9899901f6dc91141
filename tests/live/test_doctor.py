"""`unstuck doctor` beside each real CLI."""

import pytest

from tests.agentlab.model import Say
from tests.cli.sandbox import Sandbox
from tests.support.live import TOOLS

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]


def test_it_finds_the_tested_version_and_the_hooks_heard(lab):
    lab.model.reply(Say("Hello."))
    with Sandbox(lab.root, lab.env, home="unstuck") as sandbox:
        agent = sandbox.client().spawn(*lab.command, name="web")
        agent.call("send", text="Say hello")
        agent.until(lambda now: now["attention"] == "done")
        said = " ".join(sandbox.run("doctor").stdout.split())
        # `make test-latest` may install a version that doctor rightly calls untested.
        statuses = ("ok", "warning") if TOOLS.name == "latest" else ("ok",)
        assert any(f"{status} {lab.cli} " in said for status in statuses), said
        assert "ok hooks web: heard" in said, said
