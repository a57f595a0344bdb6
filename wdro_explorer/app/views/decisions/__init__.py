"""What changes for a portfolio, or on a bounded support?"""

from .view import DecisionsView

__all__ = ["DecisionsView"]
