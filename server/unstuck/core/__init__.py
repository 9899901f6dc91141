"""What every part of one agent's core shares: its clock, its settings, and its host."""
