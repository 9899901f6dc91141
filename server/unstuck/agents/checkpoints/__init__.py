"""One agent's checkpoints: when they are made, and what a person is told of them."""
