"""The methods that are about the server as a whole, or about its stored files."""

from __future__ import annotations

import asyncio
import json
import os
import shutil
from itertools import chain

from attrs import evolve

from unstuck import limits
from unstuck.agents.starting.launch import require_plain
from unstuck.agents.verdicts import verdict_on
from unstuck.config import paths
from unstuck.config.file import load_config
from unstuck.parsing.convert import to_wire
from unstuck.process.inheritance import Inheritance
from unstuck.profiles.launch import find_programs
from unstuck.rpc.clients import Client
from unstuck.rpc.dispatch import Deferred, Encoded, Handler
from unstuck.rpc.hub import Hub
from unstuck.session.offers import MODE_CHOICES
from unstuck.shapes import Attention
from unstuck.store.profiles import load_profiles
from unstuck.wire import messages as m
from unstuck.wire.guarding import GuardCheckParams, LearnedList, Verdict
from unstuck.wire.resuming import Resumable, ResumableList, Resumed, ResumeParams
from unstuck.wire.server import (
    HelloParams,
    InheritParams,
    Metrics,
    ModeList,
    PauseParams,
    Preset,
    PresetList,
    ServerInfo,
    StopParams,
)

DEFAULT_HISTORY = 1000


class ServerHandlers:
    def __init__(self, hub: Hub, client: Client) -> None:
        self._hub, self._services, self._client = hub, hub.services, client

    def table(self) -> dict[str, Handler]:
        return {
            "agent/list": self.list_agents,
            "agent/history": self.history,
            "agent/resume": self.resume,
            "agent/resumable": self.resumable,
            "guard/check": self.check,
            "learned/list": lambda _: LearnedList(tuple(self._services.learned.entries())),
            "learned/forget": lambda params: self._services.learned.forget(params.id),
            "server/hello": self.hello,
            "server/inherit": self.inherit,
            "server/info": lambda _: self._hub.info(),
            "server/presets": self.presets,
            "server/modes": lambda _: ModeList(MODE_CHOICES),
            "server/pause": self.pause,
            "server/metrics": lambda _: Metrics(self._services.metrics.text()),
            "server/stop": self.stop,
        }

    def list_agents(self, _: m.NoParams) -> Encoded:
        """Each snapshot is encoded at once. Hundreds, kept whole, would set off the collector."""
        by_urgency: dict[Attention | None, list[str]] = {each: [] for each in (*Attention, None)}
        for agent in self._hub.fleet:
            snapshot = agent.driver.glance()
            by_urgency[snapshot.attention].append(json.dumps(to_wire(snapshot)))
        return Encoded((b'{"agents":[', ",".join(chain(*by_urgency.values())).encode(), b"]}"))

    async def history(self, params: m.HistoryParams) -> Encoded:
        run = None if params.agent_id is None else self._hub.fleet.get(params.agent_id).run
        left = DEFAULT_HISTORY if params.limit is None else params.limit
        newest_first: list[bytes] = []
        for batch in self._services.audit.latest(run):
            if actions := batch[:left]:
                items = json.dumps(to_wire(actions[::-1]))[1:-1].encode()
                newest_first.append(items + b"," if newest_first else items)
            if not (left := left - len(actions)):
                break
            await asyncio.sleep(0)
        return Encoded((b'{"actions":[', *reversed(newest_first), b"]}"))

    async def resume(self, params: ResumeParams) -> Resumed:
        if params.forget and not params.discard_tasks:
            self._hub.fleet.require_no_tasks_left_behind(params.names)
        resuming = self._hub.fleet.resume(
            self._client.caller, params.names, forget=bool(params.forget)
        )
        agents, failures, warnings = await asyncio.shield(resuming)
        self._hub.clients.broadcast("server/changed", self._hub.info())
        snapshots = tuple(agent.snapshot() for agent in agents)
        return Resumed(snapshots, tuple(failures), tuple(warnings))

    def resumable(self, _: m.NoParams) -> ResumableList:
        return ResumableList(
            tuple(
                Resumable(run, entry.name, entry.cwd, entry.origin, entry.restart_repeats)
                for run, entry in self._services.agent_list.left_behind().items()
            )
        )

    def stop(self, params: StopParams) -> None:
        if not params.discard_tasks:
            self._hub.fleet.require_stored_tasks()
        self._hub.stopping.set()
        self._hub.clients.broadcast("server/changed", self._hub.info())

    async def check(self, params: GuardCheckParams) -> Verdict:
        caller = self._client.caller
        cwd = caller.folder(params.cwd)
        return await verdict_on(params.command, cwd, caller.env, self._services.learned)

    def hello(self, params: HelloParams) -> ServerInfo:
        require_plain("cwd", params.cwd or "")
        limits.require_within("device", len(params.device or ""), limits.NAME_CHARACTERS)
        self._client.device = params.device or self._client.device
        known = self._client.caller
        env = known.env if params.env is None else params.env
        self._client.caller = evolve(known, cwd=params.cwd or known.cwd, env=env)
        return self._hub.info()

    def inherit(self, params: InheritParams) -> None:
        limits = {name: (each.soft, each.hard) for name, each in params.limits.items()}
        inheritance = Inheritance(params.umask, params.niceness, dict(limits))
        self._client.caller = evolve(self._client.caller, inheritance=inheritance)

    def presets(self, _: m.NoParams) -> PresetList:
        config, path = load_config(), self._client.caller.env.get("PATH", os.defpath)
        found = [
            Preset(profile.title, tuple(profile.preset), None, saved=False)
            for profile in load_profiles(paths.profiles_folder())
            if any(shutil.which(each.path, path=path) for each in find_programs(profile.preset))
        ]
        saved = [
            Preset(name, preset.command, preset.mode, saved=True)
            for name, preset in config.presets.items()
        ]
        return PresetList((*found, *saved), config.mode)

    def pause(self, params: PauseParams) -> Deferred:
        followed = self._hub.fleet.set_paused(paused=params.paused)
        self._hub.clients.broadcast("server/changed", self._hub.info())
        return Deferred(followed, lambda _: self._hub.info())
