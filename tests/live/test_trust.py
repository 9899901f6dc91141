"""Gemini CLI restarts itself once its folder is trusted, and leaves the dialog up meanwhile."""

import pytest

from tests.agentlab.model import Say
from tests.support.live import real_cli

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]


@pytest.fixture
def lab():
    with real_cli("gemini", trusted=False) as lab:
        yield lab


def test_a_folder_is_trusted_with_one_key_in_13_rows(lab, start):
    config = {"trustFolders": True, "countdownMs": 300, "approvingMs": 500}
    agent = start(mode="unattended", cols=106, rows=13, config=config)
    approval = agent.until_action("approve", seconds=120)
    assert approval["subject"] == "Do you trust the files in this folder?"
    agent.until(lambda now: now["atInputBox"] and not now["prompt"], seconds=120)
    assert agent.keys == ["1"]
    lab.model.reply(Say("Trusted."))
    agent.call("send", text="Hello")
    agent.until(lambda now: now["answer"] == "Trusted.")
