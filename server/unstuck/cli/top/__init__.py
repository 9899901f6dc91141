"""The parts of `unstuck top`: the live cards and their keys."""
