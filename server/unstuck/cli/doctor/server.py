"""Checks the shared server, and whether its agents' hooks reach it."""

from __future__ import annotations

from collections.abc import Iterator

from unstuck import __version__
from unstuck.adapters import adapter_of
from unstuck.cli.client import shared
from unstuck.cli.client.connection import Connection
from unstuck.cli.doctor.findings import TIMEOUT_MS, Diagnosis, Status
from unstuck.config import paths
from unstuck.errors import Code, UnstuckError
from unstuck.profiles.loading import Profiles
from unstuck.store.agent_list import AgentListStore

_SECONDS = TIMEOUT_MS / 1000
_UNHEARD = (
    "has had a turn, and no hook was heard, so the guard sees only its prompts. Hooks are off,"
    " the CLI's settings forbid them, or a shell or wrapper started it"
)


def check_server(profiles: Profiles) -> Iterator[Diagnosis]:
    try:
        if connection := shared.join(quietly=True):
            with connection:
                yield from _check_running(connection)
                yield from _check_hooks(connection, profiles)
        else:
            yield Diagnosis("server", Status.OK, "not running; it starts with the first agent")
        if waiting := AgentListStore(paths.state_folder()).left_behind():
            names = ", ".join(entry.name for entry in waiting.values())
            yield Diagnosis("server", Status.WARNING, f"`unstuck resume` would bring back {names}")
    except (UnstuckError, OSError) as error:
        yield Diagnosis("server", Status.PROBLEM, str(error))


def _check_running(connection: Connection) -> Iterator[Diagnosis]:
    server = connection.call("server/info", {}, _SECONDS)
    yield Diagnosis("server", Status.OK, f"Unstuck {server['version']}, process {server['pid']}")
    if not server["keeperPid"]:
        advice = "`unstuck stop`, then `unstuck resume`, gives it one"
        yield Diagnosis(
            "server", Status.WARNING, f"no keeper, so agents would end with it. {advice}"
        )
    elif server["version"] != __version__:
        detail = f"this is {__version__}; `unstuck reload` switches, and agents run on"
        yield Diagnosis("server", Status.WARNING, detail)
    if server["paused"]:
        yield Diagnosis("server", Status.WARNING, "automation is paused; see `unstuck pause --off`")


def _check_hooks(connection: Connection, profiles: Profiles) -> Iterator[Diagnosis]:
    hooked = {profile.name for profile in profiles if adapter_of(profile).hooks}
    for agent in connection.call("agent/list", {}, _SECONDS)["agents"]:
        if agent["exitCode"] is None and agent["cliType"] in hooked:
            try:
                yield _hooks_of(connection, agent["agentId"], agent["name"])
            except UnstuckError as error:
                if error.code is not Code.UNKNOWN_AGENT:
                    raise


def _hooks_of(connection: Connection, agent_id: str, name: str) -> Diagnosis:
    heard = connection.call("agent/explain", {"agentId": agent_id}, _SECONDS)["signals"]["hook"]
    if heard != "none heard":
        return Diagnosis("hooks", Status.OK, f"{name}: heard")
    if connection.call("agent/turns", {"agentId": agent_id, "limit": 1}, _SECONDS)["turns"]:
        return Diagnosis("hooks", Status.WARNING, f"{name} {_UNHEARD}")
    return Diagnosis("hooks", Status.OK, f"{name}: none heard yet, and it has had no turn")
