"""The browsers that may use `unstuck web`, and the links that pair one. Only hashes are stored."""

from __future__ import annotations

import hashlib
import secrets
from pathlib import Path

from attrs import frozen

from unstuck import limits
from unstuck.store.record_directory import RecordDirectory
from unstuck.store.records import naming_failures

LINK_MINUTES = 10
_SECRET_BYTES = 32
_ID_CHARACTERS = 6


@frozen
class Device:
    id: str
    name: str
    paired_at: int

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})"


@frozen
class _Link:
    expires_at: int


class DeviceStore:
    """Each record's file is named by the hash of its secret."""

    def __init__(self, state_folder: Path) -> None:
        self._devices = RecordDirectory(state_folder / "devices", Device)
        self._links = RecordDirectory(state_folder / "links", _Link)

    def new_link(self, now: int) -> str:
        """A secret that `pair` takes once, for `LINK_MINUTES`."""
        for key in self._links.keys():  # noqa: SIM118
            if not (link := self._links.get(key)) or link.expires_at <= now:
                self._links.remove(key)
        secret = secrets.token_urlsafe(_SECRET_BYTES)
        self._links.put(hash_of(secret), _Link(now + LINK_MINUTES * 60_000))
        return secret

    def pair(self, secret: str, name: str, now: int) -> tuple[Device, str] | None:
        """The new device and its token. None if the link is unknown, used or expired."""
        link = self._links.get(key := hash_of(secret))
        if link is None or link.expires_at <= now:
            return None
        limits.require_within("paired devices", len(self.all()) + 1, limits.DEVICES)
        with naming_failures(self._links.path(key)):
            self._links.path(key).unlink()
        token = secrets.token_urlsafe(_SECRET_BYTES)
        device = Device(secrets.token_hex(_ID_CHARACTERS // 2), name, now)
        self._devices.put(hash_of(token), device)
        return device, token

    def with_token(self, token: str) -> Device | None:
        return self._devices.get(hash_of(token))

    def all(self) -> list[Device]:
        return sorted(self._by_key().values(), key=lambda device: device.paired_at)

    def revoke(self, device_id: str | None) -> list[Device]:
        """None revokes every device, and the links that have not been used."""
        found = {key: it for key, it in self._by_key().items() if device_id in (None, it.id)}
        for key in found:
            self._devices.remove(key)
        for key in self._links.keys() if device_id is None else ():
            self._links.remove(key)
        return list(found.values())

    def _by_key(self) -> dict[str, Device]:
        keys = self._devices.keys()
        return {key: device for key in keys if (device := self._devices.get(key))}


def hash_of(secret: str) -> str:
    """The secrets are random and long, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
