"""What a server leaves with the keeper besides journals, and how the next one finds its agents."""

from __future__ import annotations

import contextlib
import json
import logging
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple, get_type_hints

from unstuck.adapters import adapter_of
from unstuck.agents.starting.launch import Launch
from unstuck.agents.stored.state import dump, load, prepare_converters
from unstuck.config import paths
from unstuck.errors import UnstuckError
from unstuck.keeper.journal import Journal
from unstuck.keeper.link import KeeperLink
from unstuck.process.spawning import Process
from unstuck.process.zones import local_zone
from unstuck.profiles.loading import GENERAL, Profiles, built_in_profiles
from unstuck.store.profiles import load_profiles
from unstuck.terminal.emulator import SavedScreen

_REBUILT = ("profile", "zone")
_SHAPES = {name: hint for name, hint in get_type_hints(Launch).items() if name not in _REBUILT}

log = logging.getLogger(__name__)


class KeptAgent(NamedTuple):
    id: str
    name: str
    launch: Launch
    process: Process
    journal: Journal
    profile_is_missing: bool


def prepare_for_takeovers() -> None:
    """Does once, before servers are forked, what each would otherwise do first."""
    for profile in built_in_profiles():
        adapter_of(profile)
    with contextlib.suppress(UnstuckError):
        load_profiles(paths.profiles_folder())
    prepare_converters(SavedScreen, *_SHAPES.values())


def unused_numbers(keeper: KeeperLink | None, name: str, block: int = 1) -> Iterator[int]:
    """Counts on from what any earlier server may have used. It reserves `block` at a time."""
    used = (keeper and keeper.notes[name]) or 0

    def reserve(number: int) -> int:
        if keeper and (number - used) % block == 0:
            keeper.put(name, number + block)
        return number + 1

    return map(reserve, count(used))


def keep_launch(keeper: KeeperLink, agent_id: str, name: str, launch: Launch) -> None:
    """Before the spawn, so that the keeper never has a process that no server could take over."""
    saved = {each: json.loads(dump(getattr(launch, each))) for each in _SHAPES}
    note = {"id": agent_id, "name": name, "profile": launch.profile.name, "launch": saved}
    keeper.put(_launch_name(launch.run), note)


def forget_agent(keeper: KeeperLink, run: str) -> None:
    keeper.tell("drop", name=run)
    keeper.tell("drop", name=_launch_name(run))


async def kept_agents(keeper: KeeperLink) -> list[KeptAgent]:
    """In the order of their spawns. The user's files may have changed, or be broken, by now."""
    await keeper.refresh()
    if not keeper.exit_codes:
        return []
    try:
        profiles, complete = load_profiles(paths.profiles_folder()), True
    except UnstuckError as error:
        log.warning("%s", error)
        profiles, complete = built_in_profiles(), False
    agents = []
    for run in list(keeper.exit_codes):
        note = (await keeper.ask("get", name=_launch_name(run))).fields["note"]
        launch = _load_launch(note, profiles)
        missing = not complete or launch.profile.name != note["profile"]
        process = await keeper.adopt(run)
        journal = Journal((await keeper.ask("get", name=run)).descriptors)
        agents.append(KeptAgent(note["id"], note["name"], launch, process, journal, missing))
    return agents


def _load_launch(note: dict[str, Any], profiles: Profiles) -> Launch:
    saved = {
        name: load(data, _SHAPES[name]) for name, data in note["launch"].items() if name in _SHAPES
    }
    known = any(each.name == note["profile"] for each in profiles)
    profile = profiles.named(note["profile"] if known else GENERAL)
    return Launch(**saved, profile=profile, zone=local_zone(saved["env"]))


def _launch_name(run: str) -> str:
    return f"{run}/launch"
