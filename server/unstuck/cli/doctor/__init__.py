"""The checks of `unstuck doctor`. Each yields findings, and none starts the user's server."""
