"""The generated types are for the type checker alone."""

import subprocess
import sys

IMPORT_THE_REST = """
import importlib, pkgutil, sys
import unstuck.cli

names = {each.name for each in pkgutil.walk_packages(unstuck.cli.__path__, "unstuck.cli.")}
names.remove("unstuck.cli.client.wire")
for name in names:
    importlib.import_module(name)
print("unstuck.cli.client.wire" in sys.modules)
"""


def test_no_command_loads_them():
    assert subprocess.check_output([sys.executable, "-c", IMPORT_THE_REST], text=True) == "False\n"
