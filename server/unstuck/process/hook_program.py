"""The hook: passes a CLI's event to the server, and prints the server's reply.

Every tool call waits for it, so it runs as `python -I -S` and imports only built-in modules.
It fails unless a whole reply came, and the shell that started it then answers.

    in:  ROLE LENGTH, a line feed, and the event
    out: a space every second while the call is held, then one line: the reply, nothing, or FAULT
"""

import _socket
import posix
import sys
import time

GATE = "gate"
"""The role of a hook that runs before a call, and can stop it with what it prints."""
STRICT_GATE = "strict-gate"
"""The same where others may print too. It stops a call with its exit code, so it can't ask."""
TELL = "tell"
SOCKET = "socket"
UNGUARDED = "unguarded"
"""While this file exists, calls need not wait for the server."""
FAULT = b"!"
PATIENCE_S = 5
"""How long the hook waits for a silent server, and for a new server to take over."""


def main(folder: str, role: str) -> int:
    event = sys.stdin.buffer.read()
    message = b"%s %d\n%s" % (role.encode(), len(event), event)
    # From inside the folder, the address is short enough however long the folder's path is.
    posix.chdir(folder)
    heard_at, reply = time.monotonic(), b""
    while not reply.endswith(b"\n"):
        link, reply = _socket.socket(_socket.AF_UNIX), b""
        try:
            link.settimeout(PATIENCE_S)
            link.connect(SOCKET)
            link.sendall(message)
            while not reply.endswith(b"\n"):
                if not (piece := link.recv(65536)):
                    raise ConnectionResetError
                heard_at, reply = time.monotonic(), (reply + piece).lstrip(b" ")
        except OSError:
            must_be_heard = role != TELL and not posix.access(UNGUARDED, posix.F_OK)
            if not must_be_heard or time.monotonic() - heard_at >= PATIENCE_S:
                return 1
            time.sleep(0.1)
        finally:
            link.close()
    if reply.strip() == FAULT:
        return 1
    sys.stdout.buffer.write(reply.strip())
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
