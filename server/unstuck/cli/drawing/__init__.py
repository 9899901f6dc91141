"""What the subcommands show: words for a snapshot, styled lines, tables and cards."""
