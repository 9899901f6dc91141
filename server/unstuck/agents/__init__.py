"""Live agents: their processes, timers and surroundings."""
