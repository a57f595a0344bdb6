"""Newton's method, with each step a small quadratic programme. Start reading at `route.py`."""

from .route import Newton, has_no_minimiser

__all__ = ["Newton", "has_no_minimiser"]
