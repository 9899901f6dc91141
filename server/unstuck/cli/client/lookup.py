"""Finds the agent by its exact name or id. A guess could send a key to the wrong agent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from unstuck.cli.client import shared
from unstuck.cli.client.connection import Connection
from unstuck.config import paths
from unstuck.errors import Code, UnstuckError

if TYPE_CHECKING:
    from unstuck.cli.client.wire import AgentParams, Prompt, Snapshot


@contextmanager
def agent_named(name: str | None) -> Iterator[tuple[Connection, Snapshot]]:
    connection = shared.join()
    if connection is None:
        cause = f"{_missing(name)}: no shared server is running. {resume_hint()}"
        raise UnstuckError(Code.UNKNOWN_AGENT, cause.rstrip())
    with connection:
        listed = shared.across_servers(connection, lambda: connection.call("agent/list"))
        yield connection, find_agent(listed["agents"], name)


@contextmanager
def agent_with_files(name: str) -> Iterator[tuple[Connection, str | None, str | None]]:
    """The `agentId` of an agent in the list, else the `name` of one that has only checkpoints."""
    with shared.join_or_start() as connection:
        agents = connection.call("agent/list")["agents"]
        if any(name in (each["agentId"], each["name"]) for each in agents):
            yield connection, find_agent(agents, name)["agentId"], None
        else:
            yield connection, None, name


def find_agent(agents: Sequence[Snapshot], name: str | None) -> Snapshot:
    """Match an id, then a running agent's name, then an exited agent's. None is the only agent."""
    named = [agent for agent in agents if name in (None, agent["name"])]
    found = (
        [agent for agent in agents if agent["agentId"] == name]
        or [agent for agent in named if not has_exited(agent)]
        or named
    )
    if len(found) > 1:
        raise UnstuckError(Code.INVALID_PARAMS, f"say which agent, by its id: {_listed(found)}")
    if not found:
        known = f"; there is {_listed(agents)}" if agents else ""
        raise UnstuckError(Code.UNKNOWN_AGENT, _missing(name) + known)
    return found[0]


def resume_hint() -> str:
    """Names the agents that a server left behind, if there are any."""
    if not any(paths.state_folder().glob("agents/*.json")):
        return ""
    # Slow to import.
    from unstuck.store.agent_list import AgentListStore

    names = ", ".join(
        entry.name for entry in AgentListStore(paths.state_folder()).left_behind().values()
    )
    return names and f"`unstuck resume` brings back {names}."


def has_exited(agent: Snapshot) -> bool:
    return agent["activity"]["state"] == "exited"


def id_of(agent: Snapshot) -> AgentParams:
    return {"agentId": agent["agentId"]}


def pending_prompt(agent: Snapshot) -> Prompt:
    if has_exited(agent):
        raise UnstuckError(Code.AGENT_EXITED, f"{agent['name']} has exited")
    if agent["prompt"] is None:
        raise UnstuckError(Code.NO_SUCH_PROMPT, f"{agent['name']} is not asking anything")
    return agent["prompt"]


def _missing(name: str | None) -> str:
    return "no agent" if name is None else f"no agent has the name or id '{name}'"


def _listed(agents: Sequence[Snapshot]) -> str:
    return ", ".join(f"{agent['agentId']} ({agent['name']})" for agent in agents)
