"""What is known of each CLI, as data, and the parser of launch commands."""
