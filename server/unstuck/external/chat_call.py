"""A program that calls an OpenAI-compatible chat API: the request on stdin, the reply on stdout.

A process of its own keeps name lookup and TLS off the server's loop without a thread, and can be
killed at the deadline whatever it is stuck in. It imports only the standard library.
"""

from __future__ import annotations

import json
import sys
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

_RESPONSE_BYTES = 256 * 1024
_REFUSED_AS_MALFORMED = (400, 422)


def main() -> None:
    call = json.load(sys.stdin)
    try:
        reply = _content(_post_with_fallback(call))
    except HTTPError as error:
        detail = error.read(500).decode(errors="replace")
        # Some servers quote the key that they refuse.
        _fail(f"HTTP {error.code} {error.reason} {detail}", call["key"])
    except (OSError, ValueError, HTTPException) as error:
        _fail(str(getattr(error, "reason", error)), call["key"])
    else:
        sys.stdout.buffer.write(reply.encode(errors="replace"))


class _NoRedirects(HTTPRedirectHandler):
    """The key and the screen go to the address that the user gave, and to no other."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _post_with_fallback(call: dict[str, Any]) -> bytes:
    """Servers differ in the options that they know, so a refusal gets one try without any."""
    try:
        return _post(call["url"], call["key"], call["body"] | call["options"])
    except HTTPError as error:
        if error.code not in _REFUSED_AS_MALFORMED:
            raise
    return _post(call["url"], call["key"], call["body"])


def _post(url: str, key: str | None, body: dict[str, Any]) -> bytes:
    headers = {"Content-Type": "application/json", "User-Agent": "unstuck"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    opener = build_opener(_NoRedirects, ProxyHandler({} if is_local else None))
    with opener.open(Request(url, json.dumps(body).encode(), headers)) as response:
        data: bytes = response.read(_RESPONSE_BYTES + 1)
    if len(data) > _RESPONSE_BYTES:
        raise ValueError(f"the response is over {_RESPONSE_BYTES} bytes")
    return data


def _content(response: bytes) -> str:
    try:
        choice = json.loads(response)["choices"][0]
        content = choice["message"].get("content")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("the response is not a chat completion") from None
    if choice.get("finish_reason") == "length":
        raise ValueError("the reply was cut off at the model's token limit (finish_reason: length)")
    if not isinstance(content, str):
        raise ValueError("the response has no text")
    return content


def _fail(cause: str, key: str | None) -> None:
    sys.exit(" ".join((cause.replace(key, "[masked]") if key else cause).split()))


if __name__ == "__main__":
    main()
