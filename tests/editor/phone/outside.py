"""What stands between `unstuck web` and a phone: a real reverse proxy and a real ntfy server."""

import json
import socket
import subprocess
from contextlib import contextmanager
from urllib.request import urlopen

from tests.editor.machine import editor_program, until

CADDYFILE = """{
    admin off
    persist_config off
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
}
https://box.localhost:%d, https://other.localhost:%d {
    tls internal
    handle_path /night/* {
        reverse_proxy 127.0.0.1:%d
    }
    handle {
        respond "Another site"
    }
}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def proxy(machine, port, web_port):
    """Ends HTTPS and passes the outside `Host` on, as `tailscale serve` does."""
    config = machine.root / "Caddyfile"
    config.write_text(CADDYFILE % (port, port, web_port))
    with _serving(machine, port, "caddy", "run", "--config", config) as log:
        until(lambda: log.read_text().count("certificate obtained successfully") == 2)
        yield


class Ntfy:
    def __init__(self, machine):
        self._machine, self._port = machine, free_port()
        self.alert_url = f"ntfy://127.0.0.1:{self._port}/night"

    def serving(self):
        options = ["--listen-http", f"127.0.0.1:{self._port}"]
        # It would refuse the sixty-first request of a test that polls for a slow alert.
        options += ["--visitor-request-limit-exempt-hosts", "127.0.0.1"]
        return _serving(self._machine, self._port, "ntfy", "serve", *options)

    def messages(self):
        with urlopen(f"http://127.0.0.1:{self._port}/night/json?poll=1") as response:
            return [json.loads(line) for line in response]


@contextmanager
def _serving(machine, port, name, *words):
    def is_listening():
        assert server.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    log, env = machine.root / f"{name}.log", {"HOME": str(machine.root)}
    command = [editor_program(name), *words]
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=env, stdout=output, stderr=output) as server,
    ):
        try:
            until(is_listening)
            yield log
        finally:
            server.kill()
