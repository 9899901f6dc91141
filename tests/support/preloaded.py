"""What a forked command finds loaded, and what it would otherwise work out at its first use."""

import gc
import importlib

from tests.session import chrome
from tests.session.rig import Rig
from unstuck.cli.attached import running  # noqa: F401
from unstuck.cli.main import COMMANDS
from unstuck.keeper import keeper, starter  # noqa: F401
from unstuck.parsing import convert
from unstuck.rpc import serving, takeover  # noqa: F401
from unstuck.settings import Settings
from unstuck.wire.methods import NOTIFICATIONS, REQUESTS

SCREENS = (chrome.box(), chrome.thinking(), chrome.command("rm -r src"), chrome.box("● Done"))


def _make_converters():
    Settings().overlaid({})
    for method in (REQUESTS | NOTIFICATIONS).values():
        convert._WIRE.get_structure_hook(method.params)
        convert._WIRE.get_unstructure_hook(method.result or method.params)


def _compile_patterns():
    for cli in ("claude", "other"):
        rig = Rig(cli=cli)
        for screen in SCREENS:
            rig.show(screen, then=3000)
        convert.to_wire(rig.session.snapshot())


for name in COMMANDS:
    importlib.import_module(f"unstuck.cli.commands.{name}")
takeover.prepare()
_make_converters()
_compile_patterns()
gc.freeze()
