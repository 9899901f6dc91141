"""One live agent: connects a session to its process, and is that session's `Host`."""

from __future__ import annotations

import asyncio
import logging
import os
import time
from collections.abc import Callable

from attrs import evolve

from unstuck.agents.alerting import Alerting
from unstuck.agents.check_runner import CheckRunner
from unstuck.agents.checkpoints.checkpointer import Checkpointer
from unstuck.agents.driver import Driver
from unstuck.agents.external_calls import ExternalCalls
from unstuck.agents.foreground import Foreground
from unstuck.agents.looker import Looker
from unstuck.agents.rule_watcher import RuleWatcher
from unstuck.agents.services import Services
from unstuck.agents.starting.contenders import early_exit, find_contender
from unstuck.agents.starting.context import build_context
from unstuck.agents.starting.conversations import Conversation, ConversationFinder
from unstuck.agents.starting.launch import Launch
from unstuck.agents.starting.launcher import Launcher
from unstuck.agents.starting.restarter import Restarter
from unstuck.agents.stored.records import AgentRecords
from unstuck.agents.stored.saving import AgentSaving, JournalWriter
from unstuck.agents.stored.state import AgentState, Life
from unstuck.agents.usage_reader import UsageReader
from unstuck.core.advice import Advice, AdviceRequest
from unstuck.core.context import Context
from unstuck.core.handover import Contender
from unstuck.core.hooks import HookEvent, Reply
from unstuck.errors import Code, UnstuckError
from unstuck.keeper.journal import Contents, Journal
from unstuck.process.child import Child
from unstuck.session.session import Session
from unstuck.settings import Settings
from unstuck.shapes import Actor, Mode, PromptKind, State
from unstuck.shapes.actions import Action
from unstuck.shapes.snapshot import Snapshot, Transition
from unstuck.shapes.turns import QueuedTask, Turn

SIGNALLED = 128
"""An exit code above this says that a signal ended the process."""
CLEAN_EXIT_S = 3
"""How long a clean exit stays resumable: at a shutdown, agents may exit just before the server."""

log = logging.getLogger(__name__)


class Agent:
    def __init__(
        self,
        agent_id: str,
        name: str,
        pty: Child,
        launcher: Launcher,
        services: Services,
        journal: Journal,
        age_ms: int = 0,
    ) -> None:
        """`pty` is running already. A restart asks `launcher` for the next one."""
        launch = launcher.launch
        self.id, self.name = agent_id, name
        self.run = launch.run
        self.memory = services.learned
        self.records = AgentRecords(self.run, launch, services)
        self.watchers: set[Callable[[Snapshot], None]] = set()
        self.life = Life()
        self._services, self._listener = services, services.listener
        self._external = ExternalCalls(launch.env, services)
        self._alerting = Alerting(self._send_alert)
        self._launcher = launcher
        self._stage: tuple[bool, State] | None = None
        self.pty = pty
        self.checkpoints = Checkpointer(name, launch, services, lambda: self.context, self.advance)
        identity = launcher.identity(agent_id, name, pty.pid)
        context = build_context(
            identity, launcher, self, self.checkpoints, age_ms=age_ms, paused=services.paused
        )
        context.looks = Looker(context, services, self.checkpoints, lambda: self.driver, age_ms)
        self._session = Session(context, launch.cols, launch.rows, services.shared)
        self.driver = Driver(self._session, services.inbox, self._commit, self._release)
        context.checks = CheckRunner(launcher, services, self.checkpoints, self.driver)
        self._restarter = Restarter(self, self._session, launcher, services)
        self.rules = RuleWatcher(launch, self.driver)
        following = self._session.following
        self._foreground = Foreground(launch, self.driver, following, self.rules, lambda: self.pty)
        self._saving = AgentSaving(
            self._session,
            launcher,
            self.records,
            self.rules,
            self._foreground,
            self._alerting,
            services,
        )
        keeper = services.keeper
        self._journal = keeper and JournalWriter(
            self.run, keeper, journal, self._session, lambda: self.pty, self._state
        )
        self._listen()
        self._follow_cli()

    @property
    def launch(self) -> Launch:
        return self._launcher.launch

    @property
    def running(self) -> bool:
        return self.pty.exit_code is None

    @property
    def awaits_restart(self) -> bool:
        return self.life.restarting or self._session.recovery_is_scheduled

    @property
    def is_working(self) -> bool:
        return self.life.restarting or self._session.is_working

    @property
    def is_mid_script(self) -> bool:
        return self._session.is_mid_script

    @property
    def task_goes_on(self) -> bool:
        return self._session.task_goes_on

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self._session.turns

    @property
    def context(self) -> Context:
        return self._session.context

    @property
    def settings(self) -> Settings:
        return self._session.context.settings

    @property
    def tasks(self) -> tuple[QueuedTask, ...]:
        return self._session.queue.tasks

    @property
    def unstored_tasks(self) -> list[QueuedTask]:
        """The tasks that would end with the server, going by what is on disk."""
        stored = self.records.stored_tasks() if self.tasks else ()
        return [task for task in self.tasks if task not in stored]

    @property
    def needs_server(self) -> bool:
        return self.running or self.is_working or self.awaits_restart or bool(self.unstored_tasks)

    def enqueue(self, text: str, verify: str | None = None) -> None:
        self._require_staying(Code.AGENT_EXITED)
        with self.driver as session:
            session.enqueue(text, verify)

    def advance(self) -> None:
        if not self.life.retired:
            with self.driver as session:
                session.advance()

    def note_neighbour(self, name: str | None) -> None:
        """Warns that the agent called `name` shares this one's folder."""
        notice = name and f"{name} works in this folder too. A worktree keeps agents apart"
        if notice != self._session.context.identity.folder_notice:
            self._session.set_folder_notice(notice)
            self.advance()

    @property
    def is_busy(self) -> bool:
        """Whether the agent is in the middle of something that a new server would not finish."""
        return self.life.restarting or self._session.is_mid_routine

    def take_over(self, journal: Contents | None, *, profile_is_missing: bool) -> None:
        """None stands for a journal that the last server could not write."""
        # A step of its own, which ends with a new journal. If that fails, so does the takeover.
        with self.driver:
            self.life = self._saving.restore(journal, self.pty)
        with self.driver as session:
            was_restarting = self.life.restarting
            if profile_is_missing:
                session.fall_back_to_manual("Its profile could not be loaded by the new server")
            if session.context.identity.pid != self.pty.pid:
                self.life.restarting = was_restarting = False
                session.restarted(self.pty.pid, resumed=self._launcher.resumed)
            self.pty.reap()
            self._foreground.look()
            self.rules.refresh()
            self.usage.catch_up()
            session.catch_up()
            self.update_records(session.snapshot())
        if was_restarting:
            self._services.in_background(self._restarter.restart())

    def snapshot(self, *, screen: bool = False) -> Snapshot:
        with self.driver as session:
            return session.snapshot(screen=screen)

    def screen_text(self) -> str:
        return self._session.screen_text()

    def update_records(self, snapshot: Snapshot) -> None:
        self._keep_awake()
        turns = self._session.turns
        self.records.note(snapshot, in_turn=bool(turns) and turns[-1].ended_at is None)
        running = self.running and not self.life.ending
        if running:
            self._follow_stage(snapshot.activity.state)
        with_messages = self._session.context.settings.store_messages
        self.records.store(self._saving.entry(), running=running, with_messages=with_messages)

    def begin_ending(self, ending: asyncio.Future[None]) -> None:
        self._restarter.wait_for(ending)
        if self.running:
            self.update_records(self.snapshot())
        self.life.ending = True
        with self.driver as session:
            session.ending_on_request()

    async def before_ending(self) -> None:
        """Waits for the process that a restart is spawning, and learns its conversation."""
        async with self._restarter.spawning:
            await self._finder.finish(self.pty)

    def dispose(self) -> None:
        self.life.retired = True
        self._keep_awake()
        self.records.flush()
        with self.driver as session:
            session.close()
        self.driver.stop()
        self._alerting.cancel()
        self._foreground.close()
        self.rules.close()
        self.usage.close()
        if self._journal:
            self._journal.close()
        self._launcher.hooks.close()

    # The methods of `Restartable`.

    def change_cli(self, launch: Launch, account: str | None) -> None:
        launcher = self._launcher
        with self.driver as session:
            self.usage.close()
            launcher.switch(launch)
            self.records.note_launch(launch)
            successor = launcher.identity(self.id, self.name, self.pty.pid)
            session.following.adopt(successor, launch.profile, launcher.place)
            session.note_account(account)
            self._foreground.start_over(launch)
            self._follow_cli()

    def change_process(self, pty: Child) -> None:
        self.pty = pty
        self._listen()

    def show_new_process(self) -> None:
        self._foreground.look()
        self.repaint_clients()

    # The methods of `Host`.

    def record(self, action: Action, answer: str | None) -> None:
        if action.actor is Actor.PERSON:
            # The next server must know of any refusal that the log shows.
            self._commit(True)
        self.records.note_action(action, answer)

    def announce(self, action: Action) -> None:
        if action.keys and action.actor in (Actor.WATCHDOG, Actor.SELF_HEAL):
            log.warning("%s: %s", self.name, action.reason)
        self._services.metrics.count_action(action)
        self._listener.acted(action)

    def publish(self, snapshot: Snapshot, transition: Transition | None) -> None:
        self._commit(True)
        self.rules.note_prompt(pending=snapshot.prompt is not None)
        self._listener.state_changed(snapshot, transition)
        for watcher in list(self.watchers):
            watcher(snapshot)
        self._services.metrics.observe(snapshot, time.monotonic() * 1000)
        self._alerting.notice(snapshot, self._session.context.settings)
        self.update_records(snapshot)

    def publish_velocity(self, snapshot: Snapshot) -> None:
        self._listener.state_changed(snapshot, None)
        self._services.metrics.observe(snapshot, time.monotonic() * 1000)

    def repaint_clients(self) -> None:
        self._listener.repaint(self.id)

    def turn_changed(self, turn: Turn) -> None:
        self.records.note_turn(turn)

    def prompt_began(self, lag_ms: float) -> None:
        self._services.metrics.observe_detection(lag_ms / 1000)

    def prompt_ended(self, kind: PromptKind, outcome: str) -> None:
        self._services.metrics.count_prompt(kind, outcome)

    def guard_calls_changed(self, *, on: bool) -> None:
        self._launcher.hooks.set_guarding(on=on)

    def conversation_heard(self, conversation: str) -> None:
        self._launcher.hooks.conversation = conversation
        self._conversation.hear(conversation)

    def alert(self, reason: str) -> None:
        self._alerting.escalate(self.snapshot(), reason, self._session.context.settings)

    def consult(self, question: AdviceRequest) -> bool:
        def answered(advice: Advice | None) -> None:
            with self.driver as session:
                session.advised(question, advice)

        return self._external.consult(question, self._session.context.settings, answered)

    def restart(self) -> None:
        self._require_staying(Code.COULD_NOT_START)
        self.life.ending = False
        if not self.life.restarting:
            self.life.restarting = True
            self._services.in_background(self._restarter.restart())

    def find_cli(self, wanted: str | tuple[str, ...], cli_type: str | None = None) -> Contender:
        launch = evolve(self.launch, settings=self.settings)
        return find_contender(launch, wanted, cli_type, self._services)

    def fault(self, error: Exception) -> None:
        log.error("a fault while watching %s", self.name, exc_info=error)

    @property
    def _conversation(self) -> Conversation:
        return self._launcher.conversation

    def _follow_cli(self) -> None:
        self._finder = ConversationFinder(
            self._conversation, self._services, self._store_conversation
        )
        self.usage = UsageReader(self._session, self.driver, self._launcher.hooks, self._services)
        self.context.usage_reads = self.usage
        self._launcher.hooks.listen(self._on_hook, lambda: self._session.repeats_calls)

    def _follow_stage(self, state: State) -> None:
        self.records.mid_turn = mid_turn = self._session.mid_turn
        if (stage := (mid_turn, state)) != self._stage:
            self._stage = stage
            if mid_turn:
                self._note_turn()
            self._finder.follow(self.pty, state, mid_turn=mid_turn)
            self._session.set_project(self._foreground.worktree.describe())

    def _state(self) -> AgentState:
        return self._saving.save(self.life)

    def _require_staying(self, code: Code) -> None:
        if self.life.retired:
            raise UnstuckError(code, f"{self.name} is being removed, or the server is stopping")

    def _keep_awake(self) -> None:
        context = self._session.context
        asks = (
            context.settings.keep_awake
            and context.mode is Mode.UNATTENDED
            and not self.life.retired
        )
        self._services.awake.set(self.run, wanted=asks and (self.is_working or self.awaits_restart))

    def _send_alert(self, snapshot: Snapshot, reason: str, settings: Settings) -> None:
        self._external.alert(snapshot, reason, settings)
        # Save now, so that the next server does not raise the alert again.
        self._commit(True)

    def _commit(self, changed: bool) -> None:
        """Save, then type. So the next server knows of every key that may have been written."""
        if self._journal:
            self._journal.save(state=changed or self.pty.needs_flush)
        if self.pty.needs_flush:
            self.pty.flush()
        can_wait = self._session.output_can_wait and not self._listener.is_watched(self.id)
        self.pty.allow_holding(allowed=can_wait)

    def _release(self) -> None:
        self.pty.release()

    def _listen(self) -> None:
        read = self._journal.read if self._journal else os.read
        self.pty.listen(self._on_output, self._on_exit, read)

    def _note_turn(self) -> None:
        """If nothing was typed, the command itself began the turn, and a restart repeats it."""
        self._conversation.note_turn()
        if not self._conversation.is_understood:
            self._session.note_turn_of_unknown_command()

    def _store_conversation(self) -> None:
        self.update_records(self.snapshot())

    def _on_hook(self, event: HookEvent, reply: Reply) -> None:
        self._listener.hook_heard(self.id, event)
        self.rules.refresh()
        self.usage.hear(event)
        with self.driver as session:
            session.heard(event, reply)
        self.checkpoints.hear(event)

    def _on_output(self, text: str) -> None:
        self._launcher.hooks.keep_listening()
        if not self.driver.in_step:
            self.rules.refresh()
        self._foreground.note_output()
        self.usage.stir()
        if shown := self.driver.output(text):
            self._listener.wrote(self.id, shown)

    def _on_exit(self, code: int) -> None:
        if self.life.restarting and not self.life.ending:
            return
        with self.driver as session:
            if session.handover.passage and not (self.life.ending or session.has_exited):
                session.restart_failed(early_exit(code, session.snapshot(screen=True).screen or ()))
                if self.life.restarting:
                    return
            # At a takeover the session may know already.
            if not session.has_exited:
                session.exited(code, on_request=self.life.ending)
            if not self.life.ending and code <= SIGNALLED and self._is_one_shot:
                self.records.leave(would_run_again=True)
            elif not self.life.ending and not session.has_failed:
                asyncio.get_running_loop().call_later(
                    CLEAN_EXIT_S, self._leave_agent_list, self.pty
                )

    @property
    def _is_one_shot(self) -> bool:
        """Whether it has no conversation to resume, so that its command could only run again."""
        if self._conversation.is_understood or self._session.context.identity.is_shell:
            return False
        return not self._session.is_interactive_agent

    def _leave_agent_list(self, child: Child) -> None:
        if self.pty is child and not self._services.closing:
            self.records.leave()
