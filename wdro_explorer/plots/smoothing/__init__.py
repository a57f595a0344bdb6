"""The pictures of the Smoothing view. Each has lasting `figures`, and draws a scene in them."""
