"""Screens for the puppet to show, in the style of Claude Code."""

from tests.cli.sandbox import PUPPET
from tests.support.client import until

RULE = "─" * 60
BOX = ["● Ready.", "", RULE, "❯\xa0", RULE, "  ? for shortcuts"]
FAILURE = ["❯ Go on", "", "∷ API Error: 529 Overloaded", *BOX[1:]]


def dialog(command):
    dashes = "╌" * 60
    subject = [f" │ {line}" for line in command.split("\n")] if "\n" in command else [f" {command}"]
    question = [" Do you want to proceed?", " ❯ 1. Yes", "   2. No", "", " esc to cancel"]
    return [RULE, " Bash command", " Do it", "", dashes, *subject, dashes, "", *question]


class Puppet:
    def __init__(self, folder, name, rows=BOX):
        self.name = name
        self._scene = folder / f"{name}.scene"
        self.command = [*PUPPET, str(self._scene)]
        self.show(rows)

    @property
    def run_words(self):
        return ["--name", self.name, "--cli", "claude", "--", *self.command]

    @property
    def keys(self):
        path = self._scene.with_suffix(".keys")
        return path.read_bytes() if path.exists() else b""

    def spawn(self, client, **params):
        return client.spawn(*self.command, name=self.name, cliType="claude", **params)

    def show(self, rows):
        draft = self._scene.with_suffix(".draft")
        draft.write_bytes(("\x1b[H\x1b[2J" + "\r\n".join(rows)).encode())
        draft.replace(self._scene)

    def until_keys(self, keys):
        until(lambda: len(self.keys) >= len(keys), f"the keys {keys}")
        assert self.keys == keys
