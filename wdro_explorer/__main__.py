"""`python -m wdro_explorer` is the `wdro-explorer` command."""

from .app.cli import main

raise SystemExit(main())
