"""The terminal that the person sits at: its modes, its keys and a full-screen page."""
