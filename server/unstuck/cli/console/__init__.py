"""The user's terminal: its modes, its keys and a full-screen page."""
