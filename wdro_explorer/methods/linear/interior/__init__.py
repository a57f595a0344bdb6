"""The interior-point method, which serves every problem. Start reading at `route.py`."""

from .route import InteriorPoint, Start
from .screening import Screening, suits_screening

__all__ = ["InteriorPoint", "Screening", "Start", "suits_screening"]
