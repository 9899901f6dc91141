"""`unstuck doctor`: check the install, the config, the server, the CLIs and the hooks."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

from unstuck.adapters import adapter_of
from unstuck.cli.client.arguments import add_json, show
from unstuck.cli.doctor.approval import check_approval
from unstuck.cli.doctor.clis import check_clis
from unstuck.cli.doctor.findings import Diagnosis, Status
from unstuck.cli.doctor.hook import check_hook
from unstuck.cli.doctor.machine import check_alerts, check_awake, check_install
from unstuck.cli.doctor.server import check_server
from unstuck.cli.drawing.lines import Line, Style, print_lines
from unstuck.config import paths
from unstuck.config.file import Config, load_config
from unstuck.errors import UnstuckError
from unstuck.parsing.convert import to_wire
from unstuck.profiles.loading import built_in_profiles
from unstuck.store.profiles import load_profiles

_STYLES = {Status.OK: Style.GREEN, Status.WARNING: Style.YELLOW, Status.PROBLEM: Style.RED}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--alert", action="store_true", help="also send a test alert")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    findings = []
    for finding in _findings(send_alert=args.alert):
        findings.append(finding)
        if not args.json:
            status = Line(f"{finding.status:9}", _STYLES[finding.status])
            print_lines([status + f"{finding.subject:8}  {finding.detail}"])
    show(args, {"findings": [to_wire(finding) for finding in findings]})
    return int(any(finding.status is Status.PROBLEM for finding in findings))


def _findings(*, send_alert: bool) -> Iterator[Diagnosis]:
    """After a broken file, the other checks go on with the defaults."""
    yield from check_install()
    config, profiles, file = Config(), built_in_profiles(), paths.config_file()
    try:
        config = load_config()
        yield Diagnosis("config", Status.OK, str(file) if file.exists() else f"none at {file}")
    except UnstuckError as error:
        yield Diagnosis("config", Status.PROBLEM, str(error))
    for folder in config.projects:
        if not Path(folder).expanduser().is_dir():
            detail = f"{folder} is not a folder, so its [projects] table applies to nothing"
            yield Diagnosis("config", Status.WARNING, detail)
    try:
        own = load_profiles(paths.profiles_folder())
        for profile in own:
            adapter_of(profile)
        profiles = own
    except UnstuckError as error:
        yield Diagnosis("profiles", Status.PROBLEM, str(error))
    yield from check_clis(profiles)
    yield from check_server(profiles)
    yield from check_approval()
    yield from check_hook(config)
    yield from check_awake(config)
    yield from check_alerts(config, send=send_alert)
