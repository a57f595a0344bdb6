"""An audit's findings as figures, sentences and tables, for the dashboard and the report."""
