"""These tests share one window of a laptop's size, with the real CLIs in its default panel."""

from contextlib import ExitStack

import pytest

from tests.editor.machine import Machine
from tests.editor.real.clis import RealClis, install_cli
from tests.support.live import LABS

LAPTOP = {"width": 1440, "height": 900}
# The rows of a desktop's usual font, of which the default panel holds 13.
SETTINGS = {"terminal.integrated.lineHeight": 1.2}


@pytest.fixture(scope="session")
def machine():
    with Machine.for_real_clis() as machine:
        yield machine


@pytest.fixture(scope="session")
def models(machine):
    with ExitStack() as stack:
        yield {cli: stack.enter_context(install_cli(machine, cli)) for cli in LABS}


@pytest.fixture(scope="session")
def window(machine, models, open_editor):
    machine.install_unstuck()
    with open_editor(machine, SETTINGS, viewport=LAPTOP) as bench:
        bench.show_cards()
        yield bench


@pytest.fixture
def real(bench, scene, models):
    return RealClis(bench, scene, models)
