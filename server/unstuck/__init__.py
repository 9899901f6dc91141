"""Watches coding agents in their terminals, answers what it safely can, recovers the rest."""

__version__ = "0.3.0"
