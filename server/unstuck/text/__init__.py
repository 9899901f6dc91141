"""Makes text safe to show or store: no secrets, and no control characters."""
