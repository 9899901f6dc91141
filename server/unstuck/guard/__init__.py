"""The rules of `approve/guard.py`. They only read text, and hold whatever they can't read."""

from unstuck.guard.place import Place
from unstuck.guard.policy import Policy
from unstuck.guard.running import Running

__all__ = ["Place", "Policy", "Running"]
