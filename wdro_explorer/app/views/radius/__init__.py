"""What does robustness cost, and which ε should I take?"""

from .view import RadiusView

__all__ = ["RadiusView"]
