"""`python -m unstuck` is the `unstuck` command."""

from unstuck.cli.main import main

raise SystemExit(main())
