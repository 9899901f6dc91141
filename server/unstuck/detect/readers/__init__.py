"""Each reads one thing off a single picture of the screen. `screen` puts them together."""
