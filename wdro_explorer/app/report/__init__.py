"""What leaves the explorer: an offline report, and code that reproduces a result."""
