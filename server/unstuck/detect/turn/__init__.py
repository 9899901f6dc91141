"""An agent's turns: when each begins, how it ends, and what is found out about it."""
