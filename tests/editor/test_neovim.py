"""Neovim's own LSP client, with the snippet exactly as the docs give it."""

import re
from pathlib import Path

from tests.editor.machine import PATIENCE_S, editor_program

SESSION = f"""
local notices = {{}}
vim.notify = function(message) table.insert(notices, message) end
local function await(text, read)
  local found = function() return table.concat(read(), "\\n"):find(text, 1, true) ~= nil end
  assert(vim.wait({PATIENCE_S * 1000}, found), text .. " is not in " .. vim.inspect(read()))
end
local function screen() return vim.api.nvim_buf_get_lines(0, 0, -1, false) end

vim.cmd("Agent sh ask.sh")
await("Bake the bread?", function() return notices end)
await("Bake the bread? [y/N]", screen)
vim.cmd("AgentApprove")
await("Slice it?", function() return notices end)
vim.cmd("AgentDeny")
await("answers: y n", screen)
"""
ASK = """
printf 'Bake the bread? [y/N] '; read first
printf 'Slice it? [y/N] '; read second
echo "answers: $first $second" > answers; cat answers
"""


def test_neovim_spawns_approves_and_denies(machine):
    page = (Path(__file__).parents[2] / "docs/neovim.md").read_text("utf-8")
    (snippet,) = re.findall(r"(?s)```lua\n(.*?)```", page)
    machine.install_unstuck_and_puppet()
    for name, text in {"init.lua": snippet, "session.lua": SESSION, "ask.sh": ASK}.items():
        (machine.project / name).write_text(text)
    machine.run(editor_program("nvim"), "--headless", "-u", "init.lua", "-l", "session.lua")
    assert (machine.project / "answers").read_text() == "answers: y n\n"
