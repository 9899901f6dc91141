"""Gives a session the profile and folder of a CLI that runs inside it, and takes them back."""

from __future__ import annotations

from attrs import evolve, frozen

from unstuck.core.context import Identity
from unstuck.guard import Place
from unstuck.profiles.schema import Profile
from unstuck.session.parts import Parts
from unstuck.shapes.snapshot import Project


@frozen
class Folder:
    cwd: str
    place: Place
    project: Project


class Following:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._context = parts, parts.context
        self._own_profile, self._own_root = parts.context.profile, parts.context.place.project

    def switch(self, profile: Profile | None, folder: Folder) -> None:
        """None goes back to the agent's own profile."""
        context, earlier = self._context, self._context.profile
        self.restore(profile, folder)
        # The guard's verdicts are kept for as long as the settings are the same object.
        context.settings = evolve(context.settings)
        if context.profile is not earlier:
            self._parts.detector.note_new_profile()
            self._parts.messenger.note_new_program()

    def restore(self, profile: Profile | None, folder: Folder) -> None:
        """Like `switch`, without resetting the detector. For a takeover."""
        context, identity = self._context, self._context.identity
        context.profile, context.place = profile or self._own_profile, folder.place
        identity.cwd, identity.project = folder.cwd, folder.project
        identity.foreground_notice = self._notice(profile, folder) if profile else None

    def adopt(self, successor: Identity, profile: Profile, place: Place) -> None:
        """Another program is the agent's own from now on, and has yet to be started."""
        parts, identity = self._parts, self._context.identity
        identity.command, identity.is_shell = successor.command, successor.is_shell
        identity.restart_repeats = successor.restart_repeats
        identity.wants_hooks = successor.wants_hooks
        self._own_profile = profile
        self.switch(None, Folder(successor.cwd, place, successor.project))
        parts.detector.note_new_profile()
        parts.messenger.cli_ended = False
        parts.meter.note_new_cli()

    def note_ended(self) -> None:
        """The CLI has gone, or has been suspended. At a shell, a lost turn would look idle."""
        detector, title = self._parts.detector, self._context.profile.title
        at_rest = not (detector.working or detector.is_asking or detector.exited)
        cut_off = detector.turns.unfinished and not at_rest
        detector.note_program_ended(mid_turn=cut_off)
        if cut_off and not detector.has_just_had_a_key:
            detector.note_incident(f"Its turn was cut off when {title} ended")

    def _notice(self, profile: Profile, folder: Folder) -> str:
        notice = (
            f"{profile.title} was started from a shell or a script, so it has no hooks, "
            "and the guard sees only its prompts"
        )
        elsewhere = folder.place.project != self._own_root
        return f"{notice}. Undo covers only {self._own_root}" if elsewhere else notice
