"""Reads shell text into a small tree of its own. Knows nothing about what is dangerous."""
