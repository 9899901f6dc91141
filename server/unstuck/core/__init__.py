"""What every part of one agent's core shares: its time, its settings, its way out."""
