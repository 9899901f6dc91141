"""Compares the commands that the guard finds in a script with those that shfmt finds."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import attrs

from unstuck.guard.shell import syntax
from unstuck.guard.shell.budget import Budget
from unstuck.guard.shell.parser import parse

SHFMT = Path(sys.executable).with_name("shfmt")


def missed_by_guard(script, shfmt=SHFMT):
    """The plain words of commands, and of files written, that only shfmt sees.

    None if either refuses the script: the guard then holds it, or bash does not run it.
    """
    try:
        ours = Counter(_ours(parse(script, Budget())))
    except syntax.UnreadableError:
        return None
    done = subprocess.run(
        [shfmt, "-ln", "bash", "--to-json"], input=script.encode(), capture_output=True
    )
    if done.returncode:
        return None
    return sorted(Counter(_theirs(json.loads(done.stdout))) - ours)


def _ours(node):
    if isinstance(node, syntax.Command):
        words = [_our_text(word) for word in node.words]
        yield from (("runs", word) for word in _program(words))
        yield from (("word", word) for word in words)
    if isinstance(node, syntax.Redirect) and ">" in node.operator:
        yield "writes", _our_text(node.target)
    if attrs.has(type(node)):
        node = attrs.astuple(node, recurse=False)
    if isinstance(node, tuple):
        for child in node:
            yield from _ours(child)


def _program(words):
    """To shfmt `time` is syntax, and to the guard a wrapper."""
    for word in words:
        yield word
        if word not in ("time", "-p", "!"):
            return


def _our_text(word):
    return "".join(part.text if isinstance(part, syntax.Text) else "\0" for part in word)


def _theirs(node):
    if isinstance(node, dict):
        words = [_their_text(word) for word in node.get("Args", ()) if "Parts" in word]
        if node.get("Type") == "CallExpr" and words[:1] != ["["]:
            yield from (("runs", word) for word in words[:1] if word)
            yield from (("word", word) for word in words if word)
        for redirect in node.get("Redirs", ()):
            if (
                ">" in redirect["Op"]
                and (target := _their_text(redirect["Word"]))
                and target != "-"
            ):
                yield "writes", target
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _theirs(child)


def _their_text(word):
    """None unless the word is only text, with nothing to expand or unescape."""
    pieces = []
    for part in word.get("Parts", ()):
        if part.get("Dollar") or part["Type"] not in ("Lit", "SglQuoted", "DblQuoted"):
            return None
        pieces.append(_their_text(part) if part["Type"] == "DblQuoted" else part.get("Value", ""))
    return None if None in pieces or "\\" in "".join(pieces) else "".join(pieces)
