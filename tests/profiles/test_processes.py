"""Which running processes are the session of a known CLI."""

import pytest

from unstuck.profiles.invocations import session_of
from unstuck.profiles.loading import built_in_profiles


@pytest.mark.parametrize(
    ("command", "found"),
    [
        (["claude", "--model", "opus"], ("claude", ".")),
        (["node", "--no-warnings", "/usr/bin/gemini"], ("gemini", ".")),
        (["node", "/usr/bin/codex", "-C", "../shop"], ("codex", "../shop")),
        (["codex", "--cd=/srv/shop"], ("codex", "/srv/shop")),
        (["node", "/usr/bin/copilot", "-C", "../shop"], ("copilot", "../shop")),
        (["/usr/bin/python3.12", "/usr/bin/aider"], ("aider", ".")),
        (["python", "-m", "aider"], ("aider", ".")),
        (["claude", "-p", "Sum up"], None),
        (["codex", "login"], None),
        (["bash", "-c", "sleep 9; claude"], None),
        (["less", "claude"], None),
        (["python"], None),
        ([], None),
    ],
)
def test_session(command, found):
    session = session_of(command, built_in_profiles())
    assert (session and (session.profile.name, session.folder)) == found
