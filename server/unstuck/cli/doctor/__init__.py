"""The checks of `unstuck doctor`. Each yields findings, and none starts a server or an agent."""
