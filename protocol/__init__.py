"""The protocol's schema, what is generated from it, and a client to copy."""
