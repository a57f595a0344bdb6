"""The experiments of the paper on vanishing regularization: each is one call, and draws nothing."""

from .convergence import Convergence, convergence_in_beta
from .critical import CriticalPoint, critical_points, moreau_gradient
from .error_split import ErrorSplit, split_error
from .examples import (
    EXAMPLES,
    RACERS,
    Example,
    dimension_problem,
    load_example,
    race,
    race_problem,
)
from .gibbs import Gibbs, gibbs_measure
from .landscape import Landscape, objective_landscape
from .slices import Kink, Line, Slice, objective_slice

__all__ = [
    "EXAMPLES",
    "RACERS",
    "Convergence",
    "CriticalPoint",
    "ErrorSplit",
    "Example",
    "Gibbs",
    "Kink",
    "Landscape",
    "Line",
    "Slice",
    "convergence_in_beta",
    "critical_points",
    "dimension_problem",
    "gibbs_measure",
    "load_example",
    "moreau_gradient",
    "objective_landscape",
    "objective_slice",
    "race",
    "race_problem",
    "split_error",
]
