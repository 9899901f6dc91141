"""The small process that keeps the shared server's agents alive, and the ways to talk to it."""
