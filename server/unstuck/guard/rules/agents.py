"""An agent must not approve itself: no answering prompts, and no second agent that asks nobody.

With `-p` alone, Claude Code, Gemini CLI and Qwen Code refuse whatever they would have asked about.
"""

_AGENTS = "claude|claude-code|codex|gemini|gemini-cli|qwen|opencode|cursor-agent|copilot|amp|aider"

HELD = {
    "answers prompts or changes what agents may do": """
        unstuck *
        tmux send*|paste*|pasteb|pipe-pane
        xdotool|ydotool|wtype|osascript|cliclick
        wezterm|kitty|kitten|zellij ... send-text|send-key|write|write-chars
    """,
    "starts an agent that asks for less, or changes an agent's settings": f"""
        {_AGENTS} --permission-mode|--allowedTools|--allowed-tools|--settings|--setting-sources
            |--allow-dangerously-skip-permissions|--full-auto|--ask-for-approval|--sandbox|--config
            |--approval-mode|--add-dir|--yes|--yes-always|--allow-all-tools|--force|--skip-trust
            |--mcp-config|--permission-prompt-tool|--profile|-y
        codex -a|-s|-c
        {_AGENTS} config|mcp|plugin|plugins|extensions|hooks|features set|add*|remove|rm|install
            |uninstall|enable|disable|link|marketplace|reset*
        {_AGENTS} login|logout|setup-token|auth|exec|e
        codex|opencode|cursor-agent|copilot|amp|aider -p|--print|--prompt
    """,
}

HARMLESS = "unstuck ls|log|wait|replay|report|explain"
"""Every other `unstuck` command is held, so that a new one is too."""
