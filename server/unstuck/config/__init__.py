"""The user's config file, and where Unstuck's files live."""
