"""Judges what an agent asks to do. It only reads text, and holds whatever it can't read."""

from unstuck.approve.guard.checks import Guard
from unstuck.approve.guard.place import Place
from unstuck.approve.guard.policy import Policy

__all__ = ["Guard", "Place", "Policy"]
