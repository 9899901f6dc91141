"""Everything that types into an agent. No I/O: keys leave through the host."""
