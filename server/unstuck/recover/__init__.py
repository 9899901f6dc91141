"""What to do about a stall, an error or a limit. No I/O."""
