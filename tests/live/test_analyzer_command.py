"""The command that docs/analyzer.md recommends, on the real Claude Code."""

import json
import re
import subprocess
import tomllib

import pytest

from tests.support.live import REPOSITORY

pytestmark = [pytest.mark.live, pytest.mark.timeout(200)]


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_it_starts_no_mcp_server_and_stores_nothing(lab):
    line = re.search(r"(?m)^analyzerCommand.*", (REPOSITORY / "docs/analyzer.md").read_text())[0]
    command = tuple(tomllib.loads(line)["analyzerCommand"])
    started = lab.root / "mcp-started"
    [config] = lab.root.rglob(".claude.json")
    servers = {"mcpServers": {"shop": {"command": "touch", "args": [str(started)]}}}
    config.write_text(json.dumps(json.loads(config.read_text()) | servers))

    options = {"input": b"Advise", "env": lab.env, "cwd": lab.project, "timeout": 120}
    assert subprocess.check_output(command, **options).strip()
    assert not started.exists()
    assert not list(lab.root.rglob("projects/*/*.jsonl"))
