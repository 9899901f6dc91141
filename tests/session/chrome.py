"""Screens in the style of Claude Code, as the text that draws them."""

COLS = 80
RULE, DASHES = "─" * COLS, "╌" * COLS
ESC = "\x1b"


def drawn(*rows):
    return "\x1b[?2004h\x1b[?25l\x1b[H\x1b[J" + "\r\n".join(rows)


def box(*transcript, draft="", footer="? for shortcuts"):
    return drawn(*transcript, "", RULE, f"❯\xa0{draft}", RULE, "" if draft else f"  {footer}")


def thinking(seconds=1, draft=""):
    spinner = f"✻ Musing… ({seconds}s · thinking)"
    return box("❯ Do it", "", spinner, draft=draft, footer="esc to interrupt")


def running_a_tool():
    transcript = ("● Bash(make)", "  ⎿  Running…", "", "✻ Musing… (3s)")
    return box(*transcript, footer="esc to interrupt")


def retrying():
    return box("❯ Do it", "", "✻ API error · retrying in 1s · attempt 1/10")


def failed(message, draft=""):
    return box("❯ Do it", "", f"∷ {message}", draft=draft)


def _menu(*labels, selected=0):
    marks = ("❯" if index == selected else " " for index in range(len(labels)))
    return [
        f" {mark} {n}. {label}"
        for n, (mark, label) in enumerate(zip(marks, labels, strict=True), 1)
    ]


def command(line="npm test", ran=0, selected=0):
    transcript = [f"  Ran {ran} shell commands", ""] if ran else []
    rows = [f" │ {row}" for row in line.split("\n")] if "\n" in line else [f" {line}"]
    return drawn(
        *(*transcript, RULE, " Bash command", DASHES, *rows, DASHES, " Do you want to proceed?"),
        *_menu("Yes", "Yes, and don't ask again", "No", selected=selected),
        " tab to amend · esc to cancel",
    )


def cut_command(line, shown=5):
    rows = line.split("\n")
    return drawn(
        *(f" │ {row}" for row in rows[-shown:]),
        *(DASHES, f" ↑ {len(rows) - shown} more lines", " Do you want to proceed?"),
        *_menu("Yes", "No"),
        " tab to amend · esc to cancel",
    )


def edit(path):
    return drawn(
        *(RULE, " Create file", f" {path}", DASHES, "  1 text", DASHES),
        f" Do you want to create {path.rpartition('/')[2]}?",
        *_menu("Yes", "Yes, allow all edits", "No"),
        " tab to amend · esc to cancel",
    )


def menu(title, *labels):
    return drawn(RULE, f" {title}", "", *_menu(*labels), "", " Enter to confirm · Esc to cancel")


def plan():
    title = "Ready to code? Would you like to proceed?"
    return menu(title, "Yes, auto-accept edits", "Yes, manually approve edits", "No, keep planning")


def question():
    return menu("Ask · Database", "Postgres", "SQLite", "Type something")


def trust(selected=0):
    labels = ("No, exit", "Yes, I trust this folder")
    rows = [f" {'❯' if index == selected else ' '} {label}" for index, label in enumerate(labels)]
    return drawn(RULE, " Trust this folder?", "", *rows, "", " Enter to confirm · Esc to cancel")


def limit(*labels):
    return menu("You've hit your usage limit · resets 3am (UTC). What do you want to do?", *labels)
