"""The work of `unstuck top`: the live cards and their keys."""
