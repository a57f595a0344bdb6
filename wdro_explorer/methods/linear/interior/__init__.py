"""The interior-point method, which serves every problem. Start reading at `route.py`."""

from .route import AtLargerRadius, InteriorPoint, Start
from .screening import Screening, suits_screening

__all__ = ["AtLargerRadius", "InteriorPoint", "Screening", "Start", "suits_screening"]
