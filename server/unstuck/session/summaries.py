"""Words what a prompt asks, once, for every place that shows it or offers to approve it."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from unstuck.shapes import PERMISSIONS, ChangeKind, PromptKind
from unstuck.shapes.prompts import Prompt

# Deletions lead, since a narrow view cuts the end off.
_VERBS = {ChangeKind.DELETE: "delete", ChangeKind.ADD: "create", ChangeKind.UPDATE: "change"}
_ASKS = {
    PromptKind.COMMAND: "wants to run",
    PromptKind.EDIT: "wants to edit",
    PromptKind.TOOL: "wants to use a tool",
    PromptKind.CONFIRM: "asks to confirm",
    PromptKind.TRUST: "asks to trust a folder",
    PromptKind.PLAN: "has a plan",
    PromptKind.QUESTION: "has a question",
    PromptKind.LIMIT: "has reached a limit",
    PromptKind.SECRET: "asks for a secret",
    PromptKind.OTHER: "shows a dialog",
}


def summarised(
    prompt: Prompt, paths: Sequence[str], folder: str, *, leaves_sandbox: bool = False
) -> Prompt:
    """`paths` are all the files that the prompt names, and `folder` is the agent's."""
    is_choice = prompt.kind not in PERMISSIONS and bool(prompt.options)
    prompt = evolve(prompt, asks=_ASKS[prompt.kind], is_choice=is_choice)
    if not prompt.subject:
        says_all = prompt.kind in (PromptKind.QUESTION, PromptKind.PLAN) and prompt.options
        question = prompt.question or prompt.text.strip()
        return evolve(prompt, summary=question, needs_text=not (says_all and prompt.question))
    if paths and prompt.kind is not PromptKind.COMMAND:
        summary = _files(prompt, paths, folder)
    elif prompt.subject == prompt.tool and prompt.arguments not in (None, "{}"):
        summary = f"{prompt.tool} {prompt.arguments}"
    elif prompt.kind is PromptKind.COMMAND and prompt.cwd not in (None, folder):
        summary = f"{prompt.subject} (in {_relative(str(prompt.cwd), folder)})"
    else:
        summary = prompt.subject
    summary += " (outside the sandbox)" if leaves_sandbox else ""
    return evolve(prompt, summary=summary + (" (partly hidden)" if prompt.truncated else ""))


def _files(prompt: Prompt, paths: Sequence[str], folder: str) -> str:
    """Only a hook tells what happens to a file, so a screen's files have no verb."""
    kinds = {change.path: change.kind for change in prompt.changes}
    groups: dict[ChangeKind | None, list[str]] = {kind: [] for kind in (*_VERBS, None)}
    for path in paths:
        groups[kinds.get(path)].append(_relative(path, folder))
    if len(paths) == 1 and not groups[ChangeKind.DELETE]:
        return _relative(paths[0], folder)
    listed = "; ".join(
        (f"{_VERBS[kind]} " if kind else "") + ", ".join(names)
        for kind, names in groups.items()
        if names
    )
    return f"{len(paths)} files: {listed}" if len(paths) > 1 else listed


def _relative(path: str, folder: str) -> str:
    return path.removeprefix(f"{folder}/")
