"""Takes a CLI's command line apart, to start it again on another conversation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePath

from attrs import frozen


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@frozen(kw_only=True)
class Grammar:
    """The options of one CLI, by what they take and by what they mean for a conversation."""

    package: str
    resume: str
    """The option or subcommand that resumes the id that follows it."""
    session_flag: str | None
    """The option that gives a new conversation its id."""
    switches: frozenset[str]
    with_value: frozenset[str]
    with_list: frozenset[str]
    choosers: frozenset[str]
    """Options and subcommands with which the user picks a conversation."""
    first_start_only: frozenset[str]
    """Options that carry an opening prompt, or that qualify the choice of a conversation."""
    not_a_session: frozenset[str]
    """Options and subcommands with which the CLI is no local, interactive session."""


GRAMMARS = {
    "claude": Grammar(
        package="@anthropic-ai/claude-code",
        resume="--resume",
        session_flag="--session-id",
        switches=_words(
            "--allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome -c "
            "--continue --dangerously-skip-permissions --disable-slash-commands --fork-session "
            "--exclude-dynamic-system-prompt-sections --ide --no-chrome --restricted --safe-mode "
            "--strict-mcp-config --verbose"
        ),
        with_value=_words(
            "--agent --agents --append-system-prompt --append-system-prompt-file --autocompact -d "
            "--debug --debug-file --effort --fallback-model --from-pr --model -n --name "
            "--permission-mode --plugin-dir --plugin-url --prompt-suggestions --remote-control "
            "--remote-control-session-name-prefix -r --resume --session-id --setting-sources "
            "--settings --system-prompt --system-prompt-file --system-prompt-snapshot --teleport "
            "-w --worktree"
        ),
        with_list=_words(
            "--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools "
            "--file --mcp-config --tools"
        ),
        choosers=_words("-c --continue -r --resume --session-id --from-pr --teleport"),
        first_start_only=_words("--fork-session --file"),
        not_a_session=_words(
            "-p --print -h --help -v --version --bg --background --cloud --desktop --environment "
            "--tmux accept-program agents attach auth auto-mode config doctor gateway import "
            "install kill logs mcp plugin plugins purge remote-control respawn rm setup-token stop "
            "ultrareview update upgrade"
        ),
    ),
    "codex": Grammar(
        package="@openai/codex",
        resume="resume",
        session_flag=None,
        switches=_words(
            "--all --approve-for-me --dangerously-bypass-approvals-and-sandbox --full-auto "
            "--dangerously-bypass-hook-trust --include-non-interactive --last --no-alt-screen "
            "--no-daemon --oss --search --strict-config --worktree --yolo"
        ),
        with_value=_words(
            "-a --ask-for-approval --add-dir -c --config -C --cd --disable --enable -m --model "
            "--local-provider -p --profile -s --sandbox"
        ),
        with_list=_words("-i --image"),
        choosers=_words("resume fork"),
        first_start_only=_words("--all --include-non-interactive --last -i --image"),
        not_a_session=_words(
            "-h --help -V --version --cloud --remote agents app-server apply archive cloud "
            "completion debug delete doctor e exec exec-server features help login logout mcp "
            "migrate-nfs-db migrate-rollouts plugin queue remote-control review sandbox unarchive "
            "update"
        ),
    ),
    "gemini": Grammar(
        package="@google/gemini-cli",
        resume="--resume",
        session_flag="--session-id",
        switches=_words(
            "--accept-raw-output-risk -d --debug --raw-output -s --sandbox --screen-reader "
            "--skip-trust -y --yolo"
        ),
        with_value=_words(
            "--admin-policy --allowed-mcp-server-names --allowed-tools --approval-mode -e "
            "--extensions -i --prompt-interactive --include-directories -m --model -o "
            "--output-format --policy -r --resume --session-file --session-id -w --worktree"
        ),
        with_list=_words(""),
        choosers=_words("-r --resume --session-file --session-id"),
        first_start_only=_words("-i --prompt-interactive"),
        not_a_session=_words(
            "-p --prompt -h --help -v --version --acp --experimental-acp --delete-session -l "
            "--list-extensions --list-models --list-sessions extension extensions gemma hook hooks "
            "mcp models skill skills"
        ),
    ),
}

# Programs that pass the rest of their arguments on as they are.
_LAUNCHERS = _words("env nice nohup caffeinate node npx bunx pnpx")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
# A resumed conversation has its worktree already, but a new one must not lose it.
_NEW_WORKTREE = _words("-w --worktree")


@frozen
class Invocation:
    grammar: Grammar
    program: tuple[str, ...]
    """The CLI, with any launcher before it."""
    parts: tuple[tuple[str, ...], ...]
    """Each option with its values, and each subcommand or word of a prompt."""

    @property
    def choice(self) -> tuple[str, ...] | None:
        """The part with which the user picked a conversation."""
        return next((part for part in self.parts if _name(part) in self.grammar.choosers), None)

    @property
    def variables(self) -> dict[str, str]:
        """What `env NAME=value` sets before the CLI starts."""
        return {found[1]: found[2] for found in map(_ASSIGNMENT.match, self.program) if found}

    def has(self, *names: str) -> bool:
        return any(_name(part) in names for part in self.parts)

    def first(self, id: str | None) -> list[str]:
        """As the user wrote it."""
        return [*self.program, *self._naming(id), *(word for part in self.parts for word in part)]

    def resuming(self, id: str) -> list[str]:
        return [*self.program, self.grammar.resume, id, *self._lasting_options(_NEW_WORKTREE)]

    def afresh(self, id: str | None) -> list[str]:
        """A new conversation, with no prompt."""
        return [*self.program, *self._naming(id), *self._lasting_options()]

    def _naming(self, id: str | None) -> list[str]:
        return [self.grammar.session_flag, id] if self.grammar.session_flag and id else []

    def _lasting_options(self, less: frozenset[str] = frozenset()) -> list[str]:
        dropped = self.grammar.choosers | self.grammar.first_start_only | less | {"--"}
        options = (part for part in self.parts if part[0].startswith("-"))
        return [word for part in options if _name(part) not in dropped for word in part]


def parse_invocation(cli_type: str, command: Sequence[str]) -> Invocation | None:
    """None unless it is plainly a session of that CLI, and every word is understood."""
    grammar = GRAMMARS.get(cli_type)
    if not grammar or not (length := _program_length(cli_type, grammar, command)):
        return None
    parts, rest = [], list(command[length:])
    while rest:
        if not (size := _part_length(grammar, rest)):
            return None
        parts.append(tuple(rest[:size]))
        del rest[:size]
    invocation = Invocation(grammar, tuple(command[:length]), tuple(parts))
    return None if invocation.has(*grammar.not_a_session) else invocation


def _program_length(cli_type: str, grammar: Grammar, command: Sequence[str]) -> int:
    for index, word in enumerate(command):
        if index and _ASSIGNMENT.match(word):
            continue
        if PurePath(word).stem == cli_type or re.fullmatch(rf"{grammar.package}(@.+)?", word):
            return index + 1
        if PurePath(word).name not in _LAUNCHERS and word not in ("-y", "--yes"):
            break
    return 0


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
    # A newer option may take the next word or leave it as the prompt, and a bundle such as -cp
    # may hide a choice. A guess could lose a permission setting or send the prompt twice.
    return 1 if re.fullmatch(r"--[\w-]+", head) and not values else 0


def _name(part: tuple[str, ...]) -> str:
    return part[0].partition("=")[0] if part[0].startswith("--") else part[0]
