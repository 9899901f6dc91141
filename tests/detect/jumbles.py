"""What must hold for any jumble of screen rows or profile lines. Shared with the fuzzer."""

from tests.detect.parts import CLIS, FAILURE, SPINNER, answer, box, shell_dialog
from tests.detect.pictures import HIDE_CURSOR, PROFILES, read, view_of
from unstuck.detect.readers.screen import read_screen
from unstuck.errors import FileError
from unstuck.store.profiles import load_profiles

_SCREENS = [
    *(shell_dialog(cli, cols=44) for cli in CLIS),
    *(box(cli, cols=44) for cli in CLIS),
    *SPINNER.values(),
    *FAILURE.values(),
    "You can answer in a moment\n▔▔▔▔▔▔▔▔▔▔\n Do you want to create a…?",
    " Create file\n  Destination:",
    "Go on? [y/N] \n$ \n> \n❯ Yes\n  No\n价格 ⚠️\n\xa0\n1.\n  Yes   No\n~\n│ Apply this change? │",
]
ROWS = list(dict.fromkeys("\n".join(_SCREENS).split("\n")))
PROFILE_LINES = [
    "[[activity]]\nname = 'a'\nstate = 'error'\nwhen.tail = '(?P<error>x)?'",
    "[[activity]]\nname = 'b'\nstate = 'thinking'\nwhen = {}",
    "[[dialog]]\nname = 'd'\nkind = 'command'\nsays = ''",
    "[[dialog]]\nname = 'e'\nkind = 'edit'\nsays = '(?P<question>)'",
    "[[line]]\nname = 'l'\nkind = 'confirm'\nasks = '(?P<typed>.*)'",
    "[[box]]\nname = 'box'\nprompt = ''",
    *("[[notice]]", "[transcript]", "[menus]"),
    *(r"subject = '(?P<subject>[\s\S]*)'", "gutter = '(?P<room>)'", "margin = 500"),
    *(f"{name} = ''" for name in ("top", "entry", "chrome", "buttons", "hint", "shell", "panel")),
    *("animation = '|.'", "sidebar = '.'", "tokens = '(?P<count>.*)'", "quoted = '('"),
    *("pick = 'DIGIT'", "hasOwnBox = true", "name = 3", "box = [1]", "menus = []", "title = "),
]


def check_screen(rows, cols):
    view = view_of("\n".join(rows), cols, 24)
    for profile in PROFILES:
        if (dialog := read_screen(view, profile).dialog) and dialog.kind in ("command", "edit"):
            assert dialog.subject or dialog.truncated
    for cli in CLIS:
        quoted = answer(cli, "\n".join(["It says:", *rows]))
        assert read(HIDE_CURSOR + quoted + box(cli), cli, rows=16).dialog is None


def check_profile(lines, folder):
    (folder / "mine.toml").write_text("\n".join(["version = 1", *lines]), encoding="utf-8")
    try:
        profile = load_profiles(folder).named("mine")
    except FileError as error:
        assert "mine.toml" in str(error)
        return
    for screen in ["", *_SCREENS]:
        assert 0 <= read_screen(view_of(screen), profile).confidence <= 1
