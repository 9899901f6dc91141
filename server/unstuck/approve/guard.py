"""Re-exports the guard's public names at their released import path."""

from unstuck.guard import Guard, Place, Policy

__all__ = ["Guard", "Place", "Policy"]
