"""Wasserstein distributionally robust optimization: solve it, certify it and look at it.

Names load on first use, so importing the package pulls in none of Panel, scikit-learn or cvxpy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
