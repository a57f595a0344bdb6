"""The Worst case view's own settings, and everything that it shows, as numbers."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import param

from ..methods.formulation import formulation_of
from ..methods.solving import evaluate
from ..methods.worst_case.escaping import default_anchor, gamma_limit, has_escaping_family
from ..methods.worst_case.recovery import candidate_distribution, worst_distribution
from ..problem.checks import Array, finite_array
from ..problem.distribution import Distribution, Regime
from ..problem.errors import InputError
from ..problem.fit import Fit
from ..problem.problem import Problem
from ..problem.progress import ProgressCallback
from ..studies.dataset import Dataset
from ..studies.escape import Escape, EscapeCurve, escape_curve, measure_escape
from ..studies.kernels import FeatureMap, Kernel, kernel_features
from .editing import Editor
from .robust import RobustModel
from .settings import Settings
from .solution import Solution

if TYPE_CHECKING:
    from ..studies.decisions import WallEffect

LANDMARKS = 30
TOOLS = ("anchor", "add-negative", "add-positive", "relabel", "delete")


@dataclass(frozen=True, eq=False)
class Verdict:
    """What does not depend on γ. `ordinary` and `pinned` are judged in the same ball as `fit`.

    While the pinned model is held, it is the `fit`, and so has no lower bound.
    """

    fit: Fit
    ordinary: Fit
    ordinary_diverges: bool
    pinned: Fit | None
    regime: Regime
    anchor: int
    curve: EscapeCurve | None
    wall: "WallEffect | None"


@dataclass(frozen=True, eq=False)
class Scene:
    """`shown` is Q_γ, whose far atom `escape` measures, or else the attained worst case.

    `problem` is posed on the data's own features. With a `kernel`, the fit's is in feature space.
    """

    data: Dataset
    unedited: Dataset
    problem: Problem
    kernel: Callable[[Array], Array] | None
    verdict: Verdict
    shown: Distribution
    escape: Escape | None


class WorstCaseModel(Settings):
    force_escape = param.Boolean(
        False, label="Escape anyway", doc="Shows Q_γ although a finite worst case exists."
    )
    tool = param.Selector(
        default="anchor", objects=list(TOOLS), label="A click will", doc="Dragging moves a sample."
    )
    feature = param.Integer(0, bounds=(0, None), label="Σ feature", doc="The feature to reweigh.")
    kernel = param.Boolean(False, label="Kernel", doc="Curves the fit, through Nyström features.")
    kernel_gamma = param.Number(
        1.0, bounds=(1e-3, 1e3), label="Kernel scale", doc="Larger bends more tightly."
    )
    pinned = param.Parameter(None, label="Pinned fit", doc="Its coefficients, then its intercept.")
    hold = param.Boolean(False, label="Attack the pin", doc="Holds the pinned fit: no refitting.")

    def __init__(self, robust: RobustModel, **values: Any) -> None:
        self.robust = robust
        self.editor = Editor(robust)
        super().__init__(**values)

    def check(self) -> None:
        if self.pinned is not None and finite_array("pinned", self.pinned).ndim != 1:
            raise InputError("pinned", "must be a flat list of coefficients and an intercept")

    def adjustments(self, changed: Collection[str]) -> dict[str, Any]:
        """A later pin starts as a comparison, not as the model under attack."""
        return {"hold": False} if "pinned" in changed and self.pinned is None else {}

    @property
    def active_tool(self) -> str:
        """Regression has one kind of sample to add, and no label to change."""
        instead = {"add-positive": "add-negative", "relabel": "anchor"}
        return (
            self.tool if self.robust.problem.loss.classifies else instead.get(self.tool, self.tool)
        )

    @property
    def uses_kernel(self) -> bool:
        return self.kernel and not self.why_no_kernel

    @property
    def why_pin_is_idle(self) -> str:
        """Why the pinned fit is left out just now, or "" if it is not."""
        if self.uses_kernel:  # its features change with the data, Σ and the scale
            return "Only a linear fit can be pinned."
        mismatched = self.pinned is not None and len(self.pinned) != self.robust.problem.d + 1
        return "The pin has other features than this data." if mismatched else ""

    @property
    def why_no_kernel(self) -> str:
        """Why a kernel model cannot be drawn just now, or "" if it can."""
        problem = self.robust.problem
        if problem.d != (2 if problem.loss.classifies else 1):
            return "Drawn for 2 features, or 1 in regression."
        return "A wall cannot bound feature space." if self.robust.walled else ""

    def scene(self) -> Callable[[ProgressCallback | None], Scene]:
        """A job that computes the scene for the settings as they are now, on any thread."""
        robust, force_escape = self.robust, self.force_escape
        data, unedited, gamma = robust.dataset, self.editor.original, robust.gamma_used
        linear, baseline = robust.solution, robust.ordinary
        choices = (robust.anchor, None if self.why_pin_is_idle else self.pinned, self.hold)
        curvature = self.kernel_gamma if self.uses_kernel else None

        def compute(progress: ProgressCallback | None) -> Scene:
            kernel, solution, ordinary = None, linear, baseline
            if curvature is not None:
                kernel, solution, ordinary = self.derive("lifted", _lifted, linear, curvature)
            solution.fit(progress), ordinary.fit(progress)
            verdict = self.derive("verdict", _verdict, solution, ordinary, *choices)
            escapes = verdict.curve and (force_escape or verdict.regime is Regime.NOT_ATTAINED)
            shown = _show(verdict, gamma if escapes else None)
            return Scene(data, unedited, linear.problem, kernel, verdict, *shown)

        return compute


def scene_at(scene: Scene, gamma: float) -> Scene:
    """The same scene, showing Q_γ."""
    shown, escape = _show(scene.verdict, gamma)
    return replace(scene, shown=shown, escape=escape)


def _show(verdict: Verdict, gamma: float | None) -> tuple[Distribution, Escape | None]:
    if gamma is None:
        return worst_distribution(verdict.fit), None
    step = candidate_distribution(verdict.fit, gamma, anchor=verdict.anchor)
    return step, measure_escape(verdict.fit, step)


def _verdict(
    solution: Solution, baseline: Solution, anchor: int | None, pin: Any, hold: bool
) -> Verdict:
    ordinary, problem = baseline.fit(), solution.problem
    pinned = None if pin is None else evaluate(problem, pin[:-1], pin[-1])
    fit = pinned if pinned and hold else solution.fit()
    anchor = default_anchor(fit) if anchor is None else anchor
    escapes = has_escaping_family(problem)
    return Verdict(
        fit=fit,
        ordinary=evaluate(problem, ordinary.theta, ordinary.intercept),
        ordinary_diverges=ordinary.no_minimiser,
        pinned=None if hold else pinned,
        regime=formulation_of(problem).attained_worst_case(fit)[0],
        anchor=anchor,
        curve=escape_curve(fit, anchor, gamma_limit(problem)) if escapes else None,
        wall=None if problem.support is None else _wall_effect(fit),
    )


def _wall_effect(fit: Fit) -> "WallEffect":
    from ..studies.decisions import wall_effect  # which brings much of SciPy with it

    return wall_effect(fit)


def _lifted(linear: Solution, curvature: float) -> tuple[FeatureMap, Solution, Solution]:
    """The map into feature space, and the robust and ordinary problems there."""
    features = kernel_features(linear.problem, Kernel(gamma=curvature, n_components=LANDMARKS))
    problem = features.lift(linear.problem)
    return features, Solution(problem), Solution(problem.replace(eps=0, kappa=math.inf))
