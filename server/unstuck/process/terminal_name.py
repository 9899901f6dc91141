"""The path of a PTY's other end. Python has `os.ptsname` only from 3.13."""

import fcntl
import struct
import sys

_TIOCGPTN = 0x80045430
_TIOCPTYGNAME = 0x40807453
_NAME_BYTES = 128


def terminal_name(descriptor: int) -> str | None:
    try:
        if sys.platform == "darwin":
            name = fcntl.ioctl(descriptor, _TIOCPTYGNAME, bytes(_NAME_BYTES))
            return name.partition(b"\0")[0].decode()
        (number,) = struct.unpack("i", fcntl.ioctl(descriptor, _TIOCGPTN, bytes(4)))
    except OSError:
        return None
    return f"/dev/pts/{number}"
