"""The manual's recipe for bubblewrap, word for word, around the real Claude Code."""

import re
import subprocess

import pytest

from tests.agentlab.model import Say, Shell
from tests.support.live import REPOSITORY

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]


def recipe(lab):
    page = (REPOSITORY / "docs/night.md").read_text()
    words = re.search(r"(?s)\bbwrap --.*?(?=\n```)", page)[0]
    script = f"mkdir -p ~/.claude; printf '%s\\n' {words}"
    shell = subprocess.run(
        ["sh", "-c", script], cwd=lab.project, env=lab.env, capture_output=True, check=True
    )
    return shell.stdout.decode().splitlines()


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_writes_stay_in_the_project_and_the_guard_sees_every_call(lab, client):
    (lab.project / "data").mkdir()
    (lab.project / "data/orders.csv").write_text("1\n")
    (papers := lab.root / "papers.txt").write_text("mine\n")
    (lab.project / "spill.sh").write_text("touch proof\necho lost > ../papers.txt\n")
    for reply in (Shell("sh spill.sh"), Shell("rm -r data"), Say("Done."), Say("Done.")):
        lab.model.reply(reply)
    agent = client.spawn(
        *recipe(lab),
        *("--permission-mode", "acceptEdits"),
        cwd=str(lab.project),
        mode="auto",
        env=dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR")),
        config={"countdownMs": 300, "maxCostUsd": 100, "verify": "! sh spill.sh"},
    )
    agent.call("send", text="Tidy up")
    held = agent.until(lambda now: (now["prompt"] or {}).get("guarded"))
    assert (held["prompt"]["subject"], held["approval"]["coverage"]) == ("rm -r data", "calls")
    assert (lab.project / "proof").exists() and papers.read_text() == "mine\n"

    agent.call("configure", config={"allow": ["rm -r data"]})
    done = agent.until(lambda now: now["attention"] == "done")
    assert done["usage"]["costUsd"]
    assert not (lab.project / "data").exists()
    assert (done["check"]["status"], papers.read_text()) == ("passed", "mine\n")
