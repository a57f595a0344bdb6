"""The sentence that names the regime, and the problem typeset with its live numbers."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from latex2mathml.converter import convert
from markupsafe import Markup

from ....models.worst_case import Scene
from ....plots.numbers import short
from ....problem.distribution import Regime
from ....problem.fit import Fit
from ....problem.losses import Loss
from ...widgets.readout import tag

if TYPE_CHECKING:
    from ....studies.decisions import WallEffect

IN_FEATURE_SPACE = (
    "The ball now lies in the space of Nyström features, whose points need not be the image of any "
    "input. So no atoms are drawn, and the certificate is about that space."
)


def describe(scene: Scene, drawn: int) -> Markup:
    verdict, problem = scene.verdict, scene.verdict.fit.problem
    heading, explain = REGIMES[verdict.regime]
    forced = scene.escape is not None and verdict.regime is not Regime.NOT_ATTAINED
    falls_short = forced and not scene.shown.certified
    remarks = [_forced_escape(scene) if falls_short else explain(scene)]
    if scene.kernel is not None:
        heading, remarks = "A kernel model.", [IN_FEATURE_SPACE]
    if verdict.fit.solver is not None and not verdict.fit.theta.any():
        remarks.append("At this radius the best model is θ = 0: it ignores every feature.")
    if verdict.fit.no_minimiser:
        remarks.append("The classes are separable, so no best model exists; this one is near it.")
    if verdict.wall is not None:
        remarks.append(_wall_effect(verdict.wall))
    if drawn < problem.n:
        remarks.append(f"{drawn:,} of {problem.n:,} samples are drawn; all are solved.")
    return tag("b", heading + " ") + " ".join(remarks)


def _nothing_moves(scene: Scene) -> str:
    if scene.verdict.fit.problem.eps == 0:
        return "With no budget, the worst case is the data itself."
    return "No affordable change to the data makes this model any worse."


def _flips_only(scene: Scene) -> str:
    flipped = _flipped_samples(scene)
    return (
        f"A flip at κ = {short(scene.shown.kappa_used)} buys more loss than any move, so the "
        f"adversary flips {short(flipped)} of {scene.verdict.fit.problem.n:,} labels."
    )


def _attained(scene: Scene) -> str:
    if scene.escape is not None and scene.escape.mass > 0:
        return "Q_γ still sends a sliver away, but need not: short moves reach the same loss."
    problem, atoms = scene.verdict.fit.problem, scene.shown.atoms
    moved = (atoms.features != problem.X[atoms.source_index]).any(axis=1)
    what = "moves" if moved.any() else "changes the target of"
    changed = moved if moved.any() else atoms.targets != problem.targets[atoms.source_index]
    count = len(np.unique(atoms.source_index[changed]))
    flips = _flipped_samples(scene)
    return (
        f"The adversary {f'flips {short(flips)} labels and ' if flips else ''}{what} {count:,} of "
        f"{problem.n:,} samples by a finite amount, so no mass has to escape."
    )


def _forced_escape(scene: Scene) -> str:
    gap = short(scene.shown.optimality_gap, 2)
    return f"No mass needs to escape. Q_γ is drawn anyway, and falls {gap} short of the worst case."


def _not_attained(scene: Scene) -> str:
    reason = "The loss reaches its steepest slope only far from the data"
    if scene.escape is None or scene.escape.mass == 0:
        return f"{reason}, but at this γ no budget is left to send an atom there. Lower γ."
    return (
        f"{reason}, so the adversary sends a mass of {short(scene.escape.mass, 2)} a distance of "
        f"{short(scene.escape.distance, 2)}. Less mass sent further always does better: the worst "
        "case is approached but not attained."
    )


REGIMES = {
    Regime.NOTHING_MOVES: ("Nothing moves.", _nothing_moves),
    Regime.FLIPS_ONLY: ("Flips only.", _flips_only),
    Regime.ATTAINED: ("The worst case is attained.", _attained),
    Regime.NOT_ATTAINED: ("Mass escapes to infinity.", _not_attained),
}


def _flipped_samples(scene: Scene) -> float:
    problem, atoms = scene.verdict.fit.problem, scene.shown.atoms
    flipped = (atoms.targets != problem.targets[atoms.source_index]) & problem.loss.classifies
    return float(atoms.weight[flipped].sum()) * problem.n


def _wall_effect(wall: "WallEffect") -> str:
    if not wall.binds:
        return "The wall does not bind: the value is the same without it."
    return (
        f"The wall stops {wall.mass_on_wall:.0%} of the mass, and lowers the value from "
        f"{short(wall.unbounded_value, 4)} to {short(wall.value, 4)}."
    )


def typeset(fit: Fit) -> Markup:
    problem = fit.problem
    numbers = (problem.eps, problem.p, problem.kappa)
    solved, walled = fit.solver is not None, problem.support is not None
    shape = (problem.kappa < math.inf, problem.fit_intercept or fit.intercept != 0, solved, walled)
    formula = _template(problem.loss, problem.power, *shape)
    return formula.format(*map(short, numbers), short(fit.value, 5))


@lru_cache(maxsize=32)
def _template(
    loss: Loss, power: int, targets_move: bool, offset: bool, solved: bool, walled: bool
) -> Markup:
    """MathML with a format field for each of ε, p, κ and the value."""
    exponent = "^2" if power == 2 else ""
    score = r"\theta \cdot x" + " + b" * offset
    t = f"y({score})" if loss.classifies else f"{score} - y"
    change = r"[\text{flip}]" if loss.classifies else rf"|\Delta y|{exponent}"
    cost = rf"\Vert \Sigma^{{1/2}} \Delta x \Vert_{{9001}}{exponent}"
    cost += rf" + 9002 \, {change}" if targets_move else r", \; y \text{ fixed}"
    ball = r"W_c(Q, \hat P) \le 9000" + r", \, \text{in walls}" * walled
    outer = rf"\min_{{\theta{', b' * offset}}} \;" * solved
    lines = (
        rf"{outer} \sup_{{{ball}}} \mathbb{{E}}_Q \, [{loss.latex}] = 9003",
        rf"t = {t}, \quad c = {cost}",
    )
    mathml = " &emsp; ".join(convert(line) for line in lines)
    for index in range(4):
        mathml = mathml.replace(f">900{index}<", f">{{{index}}}<")
    return Markup(mathml)
