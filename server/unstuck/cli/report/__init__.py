"""The parts of `unstuck report`: totals for each agent, and their layout."""
