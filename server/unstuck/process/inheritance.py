"""The umask, priority, limits and home folder that an agent takes from its client."""

import contextlib
import os
import resource
from collections.abc import Mapping
from typing import NamedTuple

_PREFIX = "RLIMIT_"
_SERVER_DESCRIPTORS = 4096


class Inheritance(NamedTuple):
    umask: int
    niceness: int
    limits: dict[str, tuple[int | None, ...]]
    """The soft and the hard limit, by a name such as `NOFILE`. None is unlimited."""

    def apply(self) -> None:
        """Take on the client's umask, priority and limits, as far as is allowed without root."""
        os.umask(self.umask)
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, 0, self.niceness)
        for name, (soft, hard) in self.limits.items():
            if (limit := getattr(resource, _PREFIX + name, None)) is not None:
                _set_limit(limit, soft, hard)


def of_this_process() -> Inheritance:
    umask = os.umask(0o077)
    os.umask(umask)
    names = (name for name in dir(resource) if name.startswith(_PREFIX))
    limits = {name.removeprefix(_PREFIX): _get_limit(getattr(resource, name)) for name in names}
    return Inheritance(umask, os.getpriority(os.PRIO_PROCESS, 0), limits)


def expand_home(path: str, env: Mapping[str, str]) -> str:
    """`~` is the home folder in that environment, which need not be the server's."""
    if env.get("HOME") and (path == "~" or path.startswith("~/")):
        return env["HOME"] + path[1:]
    return os.path.expanduser(path)  # noqa: PTH111 - Path drops "./"


def shed_limits() -> None:
    """The shared server works for every client, so the first one's `ulimit` must not end it."""
    for limit in (resource.RLIMIT_CPU, resource.RLIMIT_FSIZE, resource.RLIMIT_AS):
        _set_limit(limit, None, None)
    soft, hard = _get_limit(resource.RLIMIT_NOFILE)
    if soft is not None and soft < _SERVER_DESCRIPTORS:
        _set_limit(resource.RLIMIT_NOFILE, _SERVER_DESCRIPTORS, hard)


def _get_limit(limit: int) -> tuple[int | None, ...]:
    # JSON holds no larger whole number, and no limit above it is ever reached.
    return tuple(each if 0 <= each <= 2**53 else None for each in resource.getrlimit(limit))


def _set_limit(limit: int, soft: int | None, hard: int | None) -> None:
    for ceiling in (hard, _lower(hard, _get_limit(limit)[1])):
        pair = [
            resource.RLIM_INFINITY if n is None else n for n in (_lower(soft, ceiling), ceiling)
        ]
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(limit, (pair[0], pair[1]))
            return


def _lower(*limits: int | None) -> int | None:
    return min((each for each in limits if each is not None), default=None)
