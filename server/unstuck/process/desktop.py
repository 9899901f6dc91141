"""The command that shows a desktop notification."""

import html
import sys

# The text arrives as arguments, so it is never read as AppleScript.
_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)
_SCRIPT_EDITOR = (
    ". If nothing showed, let Script Editor notify, in System Settings > Notifications."
    ' To get it listed there, run `display notification "hello"` in it once'
)


def notification_command(title: str, body: str) -> list[str]:
    if sys.platform == "darwin":
        return ["osascript", "-e", _APPLESCRIPT, "--", title, body]
    # notify-send expands backslash escapes in the body, and the daemon reads it as markup.
    literal_body = html.escape(body, quote=False).replace("\\", "\\\\")
    return ["notify-send", "--app-name=Unstuck", "--", title, literal_body]


def advice_if_unseen() -> str:
    """To follow a sentence that says that a notification was sent."""
    return _SCRIPT_EDITOR if sys.platform == "darwin" else ""
