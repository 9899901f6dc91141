"""The code that a CLI needs beyond its profile. A module that defines `ADAPTER` is an adapter."""

import pkgutil
from functools import cache
from importlib import import_module

from unstuck.adapters.base import Adapter
from unstuck.errors import Code, UnstuckError
from unstuck.profiles.schema import Profile


def adapter_of(profile: Profile) -> Adapter:
    if profile.adapter is None:
        return Adapter()
    if profile.adapter not in (known := _by_name()):
        cause = f"no adapter is named {profile.adapter!r}; there are {', '.join(known)}"
        raise UnstuckError(Code.INVALID_PARAMS, f"{profile.name}.toml: adapter: {cause}")
    return known[profile.adapter]


@cache
def _by_name() -> dict[str, Adapter]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    modules = {name: import_module(f"{__name__}.{name}") for name in names}
    return {name: each.ADAPTER for name, each in modules.items() if hasattr(each, "ADAPTER")}
