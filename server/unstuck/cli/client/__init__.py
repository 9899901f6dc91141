"""How a subcommand reaches a server. Replies stay plain JSON, so a newer server may add fields."""
