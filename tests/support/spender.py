"""The puppet with Claude Code's hooks and records. `spend N` is a turn of N input tokens."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from puppet import Puppet, play


class Spender(Puppet):
    def obey(self, verb, rest):
        self.draft = ""
        self.tell("UserPromptSubmit", prompt=f"{verb} {rest}")
        usage = {"input_tokens": int(rest), "cache_read_input_tokens": 7000, "output_tokens": 10}
        message = {"id": str(time.time()), "usage": usage}
        week = {"kind": "seven_day", "percentUsed": 42, "resetsAt": time.time() + 86_400}
        plugin = Path(os.environ["CLAUDE_CODE_PLUGIN_DIRS"])
        append(plugin.with_name("usage.jsonl"), cost=0.25, rateLimits=[week])
        # Last, so that whoever sees the tokens reach a cap has the cost too.
        append(Path("talk.jsonl"), type="assistant", message=message)
        self.transcript += [f"❯ {verb} {rest}", "", "● Spent", ""]
        self.tell("Stop", last_assistant_message="Spent")

    def tell(self, name, **fields):
        hooks = json.loads(Path(sys.argv[sys.argv.index("--settings") + 1]).read_text())["hooks"]
        event = {"hook_event_name": name, "transcript_path": str(Path("talk.jsonl").resolve())}
        command = hooks[name][0]["hooks"][0]["command"]
        subprocess.run(command, shell=True, input=json.dumps(event | fields).encode(), check=True)


def append(file, **record):
    with file.open("a") as opened:
        print(json.dumps({"timestamp": time.time(), **record}), file=opened)


if __name__ == "__main__":
    play(Spender())
