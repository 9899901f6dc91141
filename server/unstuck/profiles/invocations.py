"""Takes a CLI's command line apart, to recognise its session or to start it again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath, PurePosixPath

from attrs import frozen

from unstuck.profiles.launch import SHELLS, Rewrite, Setup, find_programs, names_of
from unstuck.profiles.loading import GENERAL, Profiles
from unstuck.profiles.schema import Grammar, Profile
from unstuck.profiles.script import Word

_Part = tuple[Word, ...]
_PYTHON = re.compile(r"python[\d.]*", re.IGNORECASE)


@frozen
class Invocation:
    grammar: Grammar
    setup: Setup
    alone: bool
    """The command does no other work, before the CLI or after it."""
    _parts: tuple[_Part, ...]
    """Each option with its values, and each subcommand or word of a prompt."""
    _rewrite: Rewrite

    @property
    def choice(self) -> tuple[str, ...] | None:
        """The words with which the user picked a conversation."""
        chosen = (part for part in self._parts if _name(part) in self.grammar.choosers)
        return next((tuple(word.text for word in part) for part in chosen), None)

    @property
    def prompt(self) -> str | None:
        """The opening prompt."""
        words: list[str] = []
        for head, *values in ([word.text for word in part] for part in self._parts):
            name, _, joined = head.partition("=")
            if name in self.grammar.prompt_flags:
                words += values or [joined]
            elif head == "--" and not self.grammar.keeps_operands:
                words += values
            elif not (head.startswith("-") or self.grammar.keeps_operands):
                words += [] if head in self.grammar.choosers else [head]
        return " ".join(words) or None

    def has(self, *names: str) -> bool:
        return any(_name(part) in names for part in self._parts)

    def first(self, id: str | None) -> list[str]:
        """The command as the user wrote it, plus the id for the new conversation."""
        return self._command(self._id_option(id), self._parts)

    def resuming(self, id: str) -> list[str]:
        return self._command(
            _with_id(self.grammar.resume, id), self._options(*self.grammar.new_only)
        )

    def fresh(self, id: str | None) -> list[str]:
        """A new conversation, with no prompt."""
        return self._command(self._id_option(id), self._options())

    def _command(self, added: Sequence[str], parts: Sequence[_Part]) -> list[str]:
        arguments = [*map(Word.literal, added), *(word for part in parts for word in part)]
        return [word.text for word in self._rewrite(arguments)]

    def _id_option(self, id: str | None) -> list[str]:
        return _with_id(self.grammar.session_flag, id) if self.grammar.session_flag and id else []

    def _options(self, *also_dropped: str) -> list[_Part]:
        dropped = {*self.grammar.choosers, *self.grammar.first_start_only, *also_dropped, "--"}
        keeps_all = self.grammar.keeps_operands
        options = (part for part in self._parts if keeps_all or part[0].text.startswith("-"))
        return [part for part in options if _name(part) not in dropped]


def parse_invocation(profile: Profile, command: Sequence[str]) -> Invocation | None:
    """The command's parts, if it starts exactly one session of the CLI and every word is known."""
    grammar, programs = profile.launch, find_programs(command)
    own = [each for each in programs if is_cli(each.path, profile)]
    if grammar is None or len(own) != 1 or own[0].rewrite is None:
        return None
    parts, rest = [], own[0].arguments
    while rest:
        if rest[0].splits or not (size := _part_length(grammar, [word.text for word in rest])):
            return None
        parts.append(rest[:size])
        rest = rest[size:]
    alone = not any(each.does_work for each in programs if each is not own[0])
    invocation = Invocation(grammar, own[0].setup, alone, tuple(parts), own[0].rewrite)
    return None if invocation.has(*grammar.not_a_session) else invocation


@frozen
class CliSession:
    profile: Profile
    folder: str = "."
    """Where the CLI's options tell it to work, relative to its process's folder."""


def session_of(command: Sequence[str], profiles: Profiles) -> CliSession | None:
    """The CLI that a process is. A shell is none, since a CLI that it names may not be running."""
    names = [PurePosixPath(word).name.removeprefix("-") for word in command]
    if not names or not SHELLS.isdisjoint(names[:1]):
        return None
    if _PYTHON.fullmatch(names[0]):
        command = [word for at, word in enumerate(command) if at and (at, word) != (1, "-m")]
    profile, programs = profiles.recognise(command), find_programs(command)
    if profile.name == GENERAL or len(programs) != 1:
        return None
    folder, grammar = ".", profile.launch
    for option, *values in split_arguments(grammar, programs[0].arguments) if grammar else ():
        name, _, joined = option.text.partition("=")
        if grammar and name in grammar.not_a_session:
            return None
        if grammar and name in grammar.folder_flags:
            folder = values[0].text if values else joined
    return CliSession(profile, folder)


def restart_repeats(profile: Profile, command: Sequence[str], clis: Iterable[Profile]) -> bool:
    """Whether the command shows that starting it again could do a task twice."""
    if invocation := parse_invocation(profile, command):
        return not invocation.alone
    if profile.launch and any(is_cli(each.path, profile) for each in find_programs(command)):
        return True
    # Behind a launcher that is not known, such as `ssh`, any word after a CLI may be its task.
    words = re.findall(r"[\w@./:+~-]+", " ".join(command))
    agents = {name for each in clis if each.has_own_box for name in each.programs}
    return any(not agents.isdisjoint(names_of(word)) for word in words[:-1])


def is_cli(path: str, profile: Profile) -> bool:
    named = any(name in profile.programs for name in names_of(path))
    return named or PurePath(path).stem == profile.name


def split_arguments(grammar: Grammar, words: Sequence[Word]) -> list[_Part]:
    """Each option with its values. A word that the grammar doesn't know stands alone."""
    texts, at, parts = [word.text for word in words], 0, []
    while at < len(words):
        size = _part_length(grammar, texts[at:]) or 1
        parts.append(tuple(words[at : at + size]))
        at += size
    return parts


def _with_id(option: str, id: str) -> list[str]:
    return option.replace("{id}", id).split() if "{id}" in option else [option, id]


def _part_length(grammar: Grammar, words: Sequence[str]) -> int:
    """How many of the words belong together, or 0 if that can't be known."""
    head, *rest = words
    values = next((index for index, word in enumerate(rest) if word.startswith("-")), len(rest))
    if head == "--":
        return len(words)
    if head in grammar.with_list:
        return 1 + values
    if head in grammar.with_value or (head in grammar.choosers and head not in grammar.switches):
        return 1 + min(values, 1)
    if head in grammar.switches:
        return 2 if rest[:1] in (["true"], ["false"]) else 1
    if not head.startswith("-") or re.match(r"--[\w-]+=", head):
        return 1
    # An unknown option may or may not take the next word, and a bundle such as -cp may
    # pick a conversation. A guess could lose a permission setting or send the prompt twice.
    return 1 if re.fullmatch(r"--[\w-]+", head) and not values else 0


def _name(part: _Part) -> str:
    head = part[0].text
    return head.partition("=")[0] if head.startswith("--") else head
