"""The work of `unstuck report`: the sums, and their page."""
