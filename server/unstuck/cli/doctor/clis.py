"""Compares each CLI on PATH with the versions that its profile was tested on."""

from __future__ import annotations

import asyncio
import os
import re
import shutil
from pathlib import Path

from unstuck.cli.doctor.findings import TIMEOUT_MS, Diagnosis, Status
from unstuck.process.run_command import CommandError, run_command
from unstuck.profiles.loading import Profiles
from unstuck.profiles.schema import Profile

_VERSION = re.compile(r"\d+(?:\.\d+)+(?:-[\w.]*\w)?")


def check_clis(profiles: Profiles) -> list[Diagnosis]:
    found = [(profile, path) for profile in profiles if (path := _path_of(profile))]
    if not found:
        return [Diagnosis("CLIs", Status.WARNING, "no CLI that has a profile is on PATH")]

    async def check_all() -> list[Diagnosis]:
        return await asyncio.gather(*(_check(profile, path) for profile, path in found))

    return asyncio.run(check_all())


def _path_of(profile: Profile) -> str | None:
    paths = (shutil.which(name) for name in profile.programs if "/" not in name)
    return next((str(Path(path).absolute()) for path in paths if path), None)


async def _check(profile: Profile, path: str) -> Diagnosis:
    if not profile.tested_versions:
        # A CLI with no tested versions may not know `--version`, and might take it for a task.
        return Diagnosis(profile.name, Status.OK, f"{path}; its profile names no tested version")
    try:
        output = await run_command([path, "--version"], "", os.environ, TIMEOUT_MS)
    except CommandError as error:
        return Diagnosis(profile.name, Status.WARNING, f"`{path} --version` failed: {error}")
    versions = _VERSION.findall(output)
    if tested := next((each for each in versions if each in profile.tested_versions), None):
        return Diagnosis(profile.name, Status.OK, f"{tested}, as tested ({path})")
    detail = f"{versions[0] if versions else 'an unknown version'} ({path})"
    advice = "If a screen is misread, `unstuck explain` says why"
    detail += f"; tested with {', '.join(profile.tested_versions)}. {advice}"
    return Diagnosis(profile.name, Status.WARNING, detail)
