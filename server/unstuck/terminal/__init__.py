"""Terminal emulation: text in; a screen, replies and a repaint out. Nothing here does I/O."""

from unstuck.terminal.emulator import Terminal
from unstuck.terminal.queries import without_queries

__all__ = ["Terminal", "without_queries"]
