"""Shows an agent in the user's terminal, for `run`, `attach` and `top`."""
