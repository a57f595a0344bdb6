"""What does β do to the adversary and to the objective?"""

from .view import SmoothingView

__all__ = ["SmoothingView"]
