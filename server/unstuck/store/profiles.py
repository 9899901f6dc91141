"""The released home of `load_profiles`."""

from unstuck.profiles.loading import Profiles, load_profiles

__all__ = ["Profiles", "load_profiles"]
