"""What a forked server finds loaded."""

from unstuck.rpc import serving, takeover  # noqa: F401

takeover.prepare()
