"""Runs a recording through the same core as a live agent, on the recording's own clock."""

from unstuck.replay.asciicast import Recording, load_recording, parse_recording
from unstuck.replay.player import Notification, Player, play

__all__ = ["Notification", "Player", "Recording", "load_recording", "parse_recording", "play"]
