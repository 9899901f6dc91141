"""What a CLI needs beyond its profile: one module for each, found by name."""
