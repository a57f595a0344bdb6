"""The settings of the Smoothing view. It works on the bundled examples, not on the shared data."""

from collections.abc import Callable, Collection

import param

from ..methods.smoothing.objective import SAMPLERS
from ..methods.smoothing.space import PRIORS
from ..problem.checks import number, whole_number
from ..problem.progress import ProgressCallback
from ..studies.laboratory import EXAMPLES
from ..studies.laboratory.examples import Recipe
from .robust import RobustModel
from .settings import Settings
from .smoothing_scenes import LARGEST_BETA, SCENES, SMALLEST_BETA, Choice, Scene

MOST_DRAWS = 1024


class SmoothingModel(Settings):
    """A new example brings its own θ and sample."""

    picture = param.Selector(objects=list(SCENES), label="Picture", doc="What to look at.")
    example = param.Selector(
        objects=list(EXAMPLES), label="Example", doc="One feature and a handful of samples."
    )
    beta = param.Number(
        0.03,
        bounds=(SMALLEST_BETA, LARGEST_BETA),
        label="Smoothing β",
        doc="How far the maximum is softened.",
    )
    theta = param.Number(
        EXAMPLES["kink"].theta, label="Model θ", doc="The coefficient that is attacked."
    )
    sample = param.Integer(
        EXAMPLES["kink"].sample, label="Sample", doc="The one whose adversary is drawn."
    )
    draws = param.Integer(
        64, bounds=(1, MOST_DRAWS), label="Draws m", doc="Points that stand in for the integral."
    )
    sampler = param.Selector(
        objects=list(SAMPLERS), label="Draw from", doc="π₀, or around each local maximiser."
    )
    prior = param.Selector(
        objects=list(PRIORS), label="Reference π₀", doc="What smoothing averages over."
    )
    seed = param.Integer(0, bounds=(0, 2**32), label="Seed", doc="Makes other draws.")

    def __init__(self, robust: RobustModel, **values: object) -> None:
        super().__init__(**values)

    @property
    def recipe(self) -> Recipe:
        return EXAMPLES[self.example]

    @property
    def sampler_used(self) -> str:
        """A box has no guided sampler."""
        return "prior" if self.prior == "box" else self.sampler

    def scene(self) -> Callable[[ProgressCallback], Scene]:
        """A function that computes the showing picture, and no other, for the settings as now."""
        chosen = Choice._make(getattr(self, name) for name in Choice._fields)
        compute, choice = SCENES[self.picture], chosen._replace(sampler=self.sampler_used)
        return lambda progress: compute(choice, progress)

    def check(self) -> None:
        number("theta", self.theta, *self.recipe.span, "[]")
        whole_number("sample", self.sample, 0, len(self.recipe.x) - 1)

    def adjustments(self, changed: Collection[str]) -> dict[str, object]:
        own = ("theta", "sample") if "example" in changed else ()
        return {name: getattr(self.recipe, name) for name in own if name not in changed}
