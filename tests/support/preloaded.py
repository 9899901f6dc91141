"""What a forked server finds loaded."""

from unstuck.rpc import serving, succession  # noqa: F401

succession.prepare()
