"""Where the running `unstuck web` shows its page."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import urlencode

from attrs import frozen

from unstuck.process.identity import is_running
from unstuck.store.privacy import Privacy, exact
from unstuck.store.record_directory import RecordDirectory

_KEY = "address"


@frozen
class WebAddress:
    url: str
    """Ends in a slash."""
    port: int
    process: str
    """As `process.identity` gives it."""

    def link(self, **fragment: str) -> str:
        """A browser sends the fragment to no server, so it is in no proxy's log."""
        return f"{self.url}#{urlencode(fragment)}"


class WebAddressStore(RecordDirectory[WebAddress]):
    privacy = Privacy(rules={"url": exact, "process": exact})

    def __init__(self, state_folder: Path) -> None:
        super().__init__(state_folder / "web", WebAddress)

    def running(self) -> WebAddress | None:
        address = self.get(_KEY)
        return address if address and is_running(address.process) else None

    def publish(self, address: WebAddress) -> None:
        self.put(_KEY, address)
