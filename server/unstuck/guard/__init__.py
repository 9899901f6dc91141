"""Judges what an agent asks to do. It only reads text, and holds whatever it can't read."""

from unstuck.guard.checks import Guard
from unstuck.guard.place import Place
from unstuck.guard.policy import Policy

__all__ = ["Guard", "Place", "Policy"]
