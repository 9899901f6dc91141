"""Reads JSON, TOML and patterns strictly, and says where they are wrong."""
