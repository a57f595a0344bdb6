"""What robustness costs along ε, and three ways to choose ε from the data."""

from .calibration import Calibration, calibrate_radius
from .cross_validation import CrossValidation, cross_validate, tune_radius
from .grid import candidate_kappas, default_radii
from .profile import ProfileRadius, profile_radius
from .trace import RadiusTrace, trace_radius

__all__ = [
    "Calibration",
    "CrossValidation",
    "ProfileRadius",
    "RadiusTrace",
    "calibrate_radius",
    "candidate_kappas",
    "cross_validate",
    "default_radii",
    "profile_radius",
    "trace_radius",
    "tune_radius",
]
