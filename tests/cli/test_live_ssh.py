"""A remote machine, as `ssh HOST unstuck serve --shared`, through an sshd of the test's own."""

import getpass
import os
import shutil
import socket
import subprocess
import sysconfig
from contextlib import contextmanager

import psutil
import pytest

from tests.cli.scenes import dialog
from tests.support.client import Client

pytestmark = pytest.mark.live


@contextmanager
def own_sshd(sandbox):
    """Yields the ssh command that logs in to it."""
    folder = sandbox.folder
    for key in ("host", "user"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    path = f"{sysconfig.get_path('scripts')}:{os.defpath}"
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nUsePAM no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nPasswordAuthentication no\n"
        f"SetEnv UNSTUCK_HOME={sandbox.home} PATH={path} HOME={folder}\n"
    )
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    assert sshd, "this test needs openssh-server"
    user, as_that_user = ordinary_user(folder)
    daemon = [*as_that_user, sshd, "-D", "-e", "-f", folder / "sshd_config"]
    with subprocess.Popen(daemon, stderr=subprocess.PIPE, text=True) as server:
        try:
            first_line = server.stderr.readline()
            assert "listening" in first_line, first_line
            yield [
                *("ssh", "-F", "none", "-i", folder / "user", "-p", str(port)),
                *("-o", f"UserKnownHostsFile={folder}/known_hosts", "-o", "BatchMode=yes"),
                *("-o", "IdentityAgent=none", f"{user}@127.0.0.1"),
            ]
        finally:
            server.terminate()


def ordinary_user(folder):
    """A login name, and what starts a command as that user.

    As root, sshd wants system folders and a user to drop to. So root becomes an ordinary user,
    who exists only in the command's own namespaces.
    """
    if os.geteuid():
        return getpass.getuser(), []
    (folder / "passwd").write_text(f"unstuck-login:x:4000:4000::{folder}:/bin/sh\n")
    script = 'mount --bind "$0" /etc/passwd && exec unshare --map-user=4000 --map-group=4000 "$@"'
    return "unstuck-login", ["unshare", "--mount", "sh", "-c", script, folder / "passwd"]


def test_an_agent_on_a_remote_machine_outlives_the_login(own_sandbox, puppet):
    front = puppet(rows=dialog("npm test"))
    with own_sshd(own_sandbox) as ssh:
        with Client(own_sandbox.home, "--shared", command=[*ssh, "unstuck"]) as first:
            agent = front.spawn(first, cwd=str(own_sandbox.project))
            prompt = agent.until_prompt()
            assert "SSH_CONNECTION" in psutil.Process(agent.pid).environ()
            first.process.kill()
        with Client(own_sandbox.home, "--shared", command=[*ssh, "unstuck"]) as second:
            (found,) = second.call("agent/list")["agents"]
            assert (found["pid"], found["prompt"]["id"]) == (agent.pid, prompt["id"])
            second.call("agent/approve", agentId=agent.id, promptId=prompt["id"])
            front.until_keys(b"1")
            # The server holds none of the session's pipes, or ssh would never return.
            assert second.close() == 0
