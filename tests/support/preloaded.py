"""What a forked command finds loaded."""

import gc

from unstuck.cli import main  # noqa: F401
from unstuck.cli.attached import running  # noqa: F401
from unstuck.cli.commands import run, serve, stop  # noqa: F401
from unstuck.keeper import keeper, starter  # noqa: F401
from unstuck.rpc import serving, takeover  # noqa: F401

takeover.prepare()
gc.freeze()
