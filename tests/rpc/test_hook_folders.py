"""An agent's hook folder lasts as long as the agent."""

from tests.support.client import Client


def stand_in(project):
    (project / "claude").write_text("#!/bin/sh\nexec cat\n")
    (project / "claude").chmod(0o755)
    return "./claude"


def test_the_folder_outlasts_a_restart_and_goes_with_the_agent(client, home, project):
    assert client.error("agent/spawn", command=["./claude"]).code == 1003
    agent = client.spawn(stand_in(project))
    (folder,) = home.glob("run/hooks-*")
    agent.call("restart")
    assert (folder / "socket").is_socket()
    agent.call("remove")
    assert not folder.exists()


def test_resume_removes_the_folder_that_a_killed_server_left(client, home, project):
    client.spawn(stand_in(project))
    (folder,) = home.glob("run/hooks-*")
    client.process.kill()
    client.process.wait()
    with Client(home, cwd=project) as later:
        later.call("agent/resume", forget=True)
    assert not folder.exists()
