"""What each program does, by subject. `dispatch` lists the subjects."""
