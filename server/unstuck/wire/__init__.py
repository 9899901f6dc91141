"""The protocol's methods, messages and framing, shared by the server and its clients."""
