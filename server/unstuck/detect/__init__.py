"""Screen and time in; activity, prompts and health out. No I/O."""
