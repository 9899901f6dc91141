"""An agent's git project."""
