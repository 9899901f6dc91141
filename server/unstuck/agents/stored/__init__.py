"""What is kept of an agent, for its logs and for the next server."""
