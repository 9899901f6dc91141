"""Prompt, policy and time in; answers out. No I/O."""
