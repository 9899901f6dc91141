"""The lists that tune the guard. Those of the user, a project and a request add up."""

from __future__ import annotations

from attrs import asdict, evolve, field, frozen

from unstuck.settings import Settings, valid_folders, valid_patterns


@frozen
class Rules:
    allow: tuple[str, ...] = field(default=(), validator=valid_patterns)
    hold: tuple[str, ...] = field(default=(), validator=valid_patterns)
    allow_tools: tuple[str, ...] = field(default=(), validator=valid_patterns)
    readable: tuple[str, ...] = field(default=(), validator=valid_folders)

    @classmethod
    def of(cls, settings: Settings) -> Rules:
        return cls(settings.allow, settings.hold, settings.allow_tools, settings.readable)

    def __add__(self, other: Rules) -> Rules:
        lists = asdict(self, recurse=False).items()
        return Rules(**{name: _union(own, getattr(other, name)) for name, own in lists})

    def tightened_by(self, other: Rules) -> Rules:
        """Rules that hold what either set holds, and pass only what both pass."""
        return Rules(
            allow=_common(self.allow, other.allow),
            hold=_union(self.hold, other.hold),
            allow_tools=_common(self.allow_tools, other.allow_tools),
            readable=_common(self.readable, other.readable),
        )

    def put_in(self, settings: Settings) -> Settings:
        return evolve(settings, **asdict(self, recurse=False))


def _union(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(first + second))


def _common(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(each for each in first if each in second)
