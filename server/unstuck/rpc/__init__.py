"""The protocol: framing, dispatch, and the two ways of serving it."""
