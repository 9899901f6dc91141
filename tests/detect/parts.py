"""The parts that the three CLIs draw their screens from."""

import textwrap

CLIS = ["claude", "codex", "gemini"]
BULLET = {"claude": "●", "codex": "•", "gemini": "✦"}
SPINNER = {
    "claude": "✻ Musing… (4s · ↓ 1.2k tokens · thinking)",
    "codex": "• Working (4s • esc to interrupt)",
    "gemini": " ⠼ Weighing the Options (esc to cancel, 4s)",
}
FAILURE = {
    "claude": "❯ Hello\n  ⎿  You've hit your session limit · resets\n     3pm (Europe/Paris)",
    "codex": "■ You’ve hit your usage limit. Try again at\n3pm (Europe/Paris)",
    "gemini": "✕ [API Error: Quota exceeded. It resets at\n  3pm (Europe/Paris)]",
}


def box(cli, draft="", footer="? for shortcuts", cols=80):
    rule = "─" * cols
    return {
        "claude": f"{rule}\n❯\xa0{draft}\n{rule}\n  {footer}",
        "codex": f"{rule}\n› {draft}\n{rule}\n  {footer}",
        "gemini": f"{rule}\n {footer}\n{'▄' * cols}\n > {draft}\n{'▀' * cols}\n ~/shop",
    }[cli]


def answer(cli, text):
    return BULLET[cli] + textwrap.indent(text, "  ")[1:] + "\n\n"


def framed(text, cols):
    inside = (f"│ {row.ljust(cols - 4)} │" for row in text.split("\n"))
    return "\n".join([f"╭{'─' * (cols - 2)}╮", *inside, f"╰{'─' * (cols - 2)}╯"])


def wrapped(text, width, margin):
    return "\n".join(textwrap.indent(textwrap.fill(row, width), margin) for row in text.split("\n"))


def shell_dialog(cli, command="npm test", cols=80):
    if cli == "claude":
        rows = wrapped(
            command, cols - 4, " │ " if len(command) > cols - 4 or "\n" in command else " "
        )
        return (
            f"{'─' * cols}\n Bash command\n Run it\n{'╌' * cols}\n{rows}\n{'╌' * cols}\n"
            " Do you want to proceed?\n ❯ 1. Yes\n   2. Yes, and don't ask again\n   3. No\n\n"
            " tab to amend · esc to cancel"
        )
    if cli == "codex":
        body = f"Would you like to run the following command?\n\nReason: To check\n\n$ {command}"
        return (
            f"{wrapped(body, cols - 4, '  ')}\n\n› 1. Yes, proceed (y)\n"
            "  2. Yes, and don't ask again (p)\n  3. No (esc)\n\n"
            "  Press enter to confirm or esc to cancel"
        )
    inner = framed(wrapped(command, cols - 10, ""), cols - 4)
    options = "● 1. Allow once\n  2. Allow for this session\n  3. No, suggest changes (esc)"
    return framed(f"? Shell  Run it\n{inner}\nAllow execution of [Shell]?\n\n{options}", cols)


def menu(cli, heading, *labels):
    marker = {"claude": " ❯", "codex": "›", "gemini": "●"}[cli]
    marks = [marker] + [" " * len(marker)] * len(labels)
    rows = [f"{marks[n]} {n + 1}. {label}" for n, label in enumerate(labels)]
    text = "\n".join([heading if cli == "gemini" else f"  {heading}", "", *rows])
    return {"claude": f"{'─' * 80}\n{text}", "codex": text, "gemini": framed(text, 80)}[cli]
