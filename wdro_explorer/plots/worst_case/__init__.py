"""The pictures of the Worst case view."""
