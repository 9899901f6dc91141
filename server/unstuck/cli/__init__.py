"""The command line. Apart from `serve`, `replay` and `explain`, these are protocol clients."""
