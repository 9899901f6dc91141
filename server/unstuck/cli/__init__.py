"""The command line. Each module here, apart from `main` and `printing`, is one subcommand."""
