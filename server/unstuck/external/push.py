"""Sends one alert to one Apprise URL. It runs as a process, since Apprise blocks and is large.

The URL is a secret, so it comes on stdin, and no message quotes it.
"""

from __future__ import annotations

import io
import json
import logging
import re
import sys

UNKNOWN_URL = "Apprise does not know this URL"


def _push(url: str, title: str, body: str, link: str | None) -> str | None:
    """Returns why it failed."""
    import apprise

    # By default a phone would fetch Apprise's icon from GitHub at each alert.
    sender = apprise.AppriseAsset(app_id="Unstuck", image_url_mask="", image_url_logo="")
    service = apprise.Apprise.instantiate(url, asset=sender)
    if service is None:
        return UNKNOWN_URL
    # With this, a tap on ntfy's notification opens the card.
    if link and getattr(service, "click", True) is None:
        service.click = link  # type: ignore[attr-defined]
    text = f"{body or title}\n{link}" if link else body or title
    logging.basicConfig(stream=(warnings := io.StringIO()))
    if apprise.Apprise([service]).notify(text, title, body_format=apprise.NotifyFormat.TEXT):
        return None
    status = re.search(r"error=(\d{3})\b", warnings.getvalue())
    return f"{service.service_name} " + (f"answered {status[1]}" if status else "was not reached")


if __name__ == "__main__":
    try:
        failure = _push(**json.load(sys.stdin))
    except Exception as error:
        # A traceback could quote the URL.
        failure = f"Apprise failed with {type(error).__name__}"
    sys.exit(failure)
