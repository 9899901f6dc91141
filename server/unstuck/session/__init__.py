"""One agent as a whole, with no I/O. Live agents, replays and tests all drive this."""
