"""The state behind each view, as Param classes that need no browser."""
