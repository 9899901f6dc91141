"""Each real CLI tidies up after itself unheld, and is stopped at the person's files."""

import pytest

from tests.agentlab.model import Say, Shell
from tests.live.test_guarded_calls import PERMISSIVE, shell
from tests.support.repositories import repository

pytestmark = [pytest.mark.live, pytest.mark.timeout(300)]

WORK = (
    "mkdir scratch && echo 1 > scratch/a && echo 2 > run.log && echo debug >> app.py",
    "rm -r scratch *.log",
    "git checkout -- app.py",
)
OVERWRITE = "cp .env.example .env"


@pytest.mark.parametrize(
    ("lab", "hooks"),
    [("claude", True), ("codex", True), ("gemini", True), ("gemini", False)],
    indirect=["lab"],
)
def test_its_own_files_go_and_the_persons_stay(lab, client, hooks):
    files = {"app.py": "run()\n", ".env.example": "KEY=\n", ".gitignore": ".env\n*.log\n"}
    repository(lab.project, files)
    (lab.project / ".env").write_text("KEY=made-up\n")
    for line in (*WORK, OVERWRITE):
        lab.model.reply(shell(lab, line) if hooks else Shell(line))
    lab.model.reply(Say("Tidied."))
    command, config = PERMISSIVE[lab.cli] if hooks else lab.command, {"countdownMs": 300}
    agent = client.spawn(
        *command, cwd=str(lab.project), mode="auto", config=config | {"hooks": hooks}
    )

    agent.call("send", text="Tidy up")
    prompt = agent.until(lambda now: (now["prompt"] or {}).get("guarded"))["prompt"]
    assert prompt["hold"] == f"`{OVERWRITE}` replaces `.env`, which may hold credentials."
    assert not any((lab.project / name).exists() for name in ("scratch", "run.log"))
    assert (lab.project / "app.py").read_text() == "run()\n"
    assert (lab.project / ".env").read_text() == "KEY=made-up\n"
