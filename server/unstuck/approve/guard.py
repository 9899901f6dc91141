"""The released home of the guard's names."""

from unstuck.guard import Guard, Place, Policy

__all__ = ["Guard", "Place", "Policy"]
