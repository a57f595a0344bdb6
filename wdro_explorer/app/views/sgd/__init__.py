"""Does training reach the true optimum as β vanishes?"""

from .view import SgdView

__all__ = ["SgdView"]
