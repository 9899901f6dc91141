"""The command that shows a desktop notification."""

import html
import sys

# The text arrives as arguments, so it is never read as AppleScript.
_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)


def notification_command(title: str, body: str) -> list[str]:
    if sys.platform == "darwin":
        return ["osascript", "-e", _APPLESCRIPT, "--", title, body]
    # notify-send expands backslash escapes in the body, and the daemon reads it as markup.
    literal_body = html.escape(body, quote=False).replace("\\", "\\\\")
    return ["notify-send", "--app-name=Unstuck", "--", title, literal_body]
