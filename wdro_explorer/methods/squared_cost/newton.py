"""Minimising F by Newton's method, on a softened F whose temperature falls in stages.

F has kinks where a sample's maxima tie, where the norm has a corner, and at λ = 0. One temperature
rounds all three. The shares that the soft maximum gives to tied maxima are what the certificate
needs.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...problem.checks import Array
from .axes import Axes
from .derivatives import Growth, gradient_of, hessian_of, rounded_growth, soften
from .frame import Frame
from .maxima import Maxima, find_maxima
from .risk import LARGEST_REACH

COOLING = 0.2
STAGES = 16
STEPS_WHILE_WARM, STEPS_WHEN_COLD = 600, 60
"""On separable data one warm stage may lower F a thousandfold, and no colder one can catch up."""


class Iterate(NamedTuple):
    vector: Array
    value: float
    growth: Growth
    maxima: Maxima
    shares: Array


class Scales(NamedTuple):
    """The natural sizes of what is rounded.

    Attributes:
        value: Of F.
        gain: Of one sample's gains, which stays large on separable data while F does not.
        moving: Of the part of F that moves cause, which is all that the norm's corners affect.
    """

    value: float
    gain: float
    moving: float


class Softened:
    """F with its kinks rounded by the share `warmth` of their natural sizes."""

    def __init__(self, frame: Frame, axes: Axes, warmth: float, scales: Scales) -> None:
        scale = scales.value
        self.frame, self.axes, self.warmth, self.scale = frame, axes, warmth, scale
        self.temperature, self.barrier = warmth * scales.gain, 0.1 * warmth * scale
        self.largest_q = 2 + min(1.0, 50 * scales.moving / scale) / warmth
        self.width = warmth * scale / math.sqrt(frame.eps) / frame.problem.d
        if frame.loss.tail:
            self.width /= math.sqrt(scale)

    def at(self, vector: Array) -> Iterate | None:
        """None where F is infinite."""
        frame, lam = self.frame, vector[-1:]
        growth = rounded_growth(frame, vector[None, :-2], self.width, self.largest_q)
        if not lam[0] > growth.value[0] * max(frame.loss.tail, 1 / LARGEST_REACH):
            return None
        maxima = find_maxima(frame, frame.arguments(vector[None]), growth.value / lam, lam)
        gains, shares = soften(maxima.gain, self.temperature)
        slack = lam[0] - frame.loss.tail * growth.value[0]
        value = lam[0] * frame.eps + gains.mean() - self.barrier * math.log(slack)
        return Iterate(vector, float(value), growth, maxima, shares)

    def newton_step(self, iterate: Iterate) -> tuple[Array, float]:
        """The step, and twice the decrease that it promises."""
        frame, (vector, _, growth, maxima, shares) = self.frame, iterate
        design, growth = self.axes.design, self.axes.turned(growth)
        lam, tail, heat = vector[-1:], frame.loss.tail, self.temperature
        rise = np.maximum(1 - growth.value / lam / 2 * maxima.curvature, 1e-12)
        bend = maxima.curvature / rise
        gradient = gradient_of(frame, design, maxima, shares, growth, lam)[0]
        gradient[-1] += frame.eps
        hessian = hessian_of(frame, design, maxima, shares, heat, growth, lam, bend)[0]
        slack = lam[0] - tail * growth.value[0]
        away = np.append(-tail * growth.gradient[0], [0.0, 1.0]) / slack
        gradient -= self.barrier * away
        hessian += self.barrier * np.outer(away, away)
        hessian[:-2, :-2] += self.barrier * tail / slack * growth.hessian[0]
        return self.axes.step(gradient, hessian)

    def minimise(self, iterate: Iterate) -> Iterate:
        warm, previous = self.warmth > 1e-5, math.inf
        enough = self.barrier * (1e-2 if warm else 1e-20)
        for _ in range(STEPS_WHILE_WARM if warm else STEPS_WHEN_COLD):
            step, promise = self.newton_step(iterate)
            if promise <= enough or previous / 2 <= promise < 1e-14 * self.scale:
                break
            improved = self._search_line(iterate, step, promise)
            if improved is None:
                break
            iterate, previous = improved, promise
        return iterate

    def foreseen(self, iterate: Iterate) -> tuple[Maxima, Array]:
        """The maxima and their shares after one more step, by the linear model that gave the step.

        Really taking it would leave rounding, magnified by the cold, in the shares, and so a
        gradient that costs the certificate dearly. Under these the gradient is 0.
        """
        frame, (vector, _, growth, maxima, shares) = self.frame, iterate
        step, _ = self.newton_step(iterate)
        reach = growth.value[0] / vector[-1]
        more_t = frame.label_signs[:, None, None] * (frame.design @ step[:-1])
        more_reach = (growth.gradient[0] @ step[:-2] - reach * step[-1]) / vector[-1]
        more_gain = maxima.slope * (more_t + maxima.slope / 4 * more_reach)
        more_gain -= frame.label_costs[:, None, None] * step[-1]
        more_gain -= (shares * more_gain).sum(axis=(0, 1))
        shares = np.maximum(shares * (1 + more_gain / self.temperature), 0)
        rise = np.maximum(1 - reach / 2 * maxima.curvature, 1e-12)
        place = maxima.place + (more_t + maxima.slope / 2 * more_reach) / rise
        moved = maxima._replace(place=place, slope=frame.loss.slope(place))
        return moved, shares / shares.sum(axis=(0, 1))

    def _search_line(self, iterate: Iterate, step: Array, promise: float) -> Iterate | None:
        length, rounding = min(1.0, 2 * self.scale / promise), 1e-13 * self.scale
        for _ in range(40):
            trial = self.at(iterate.vector + length * step)
            if trial and trial.value <= iterate.value - 0.1 * length * promise + rounding:
                return trial
            length *= 0.4
        return None


def descend(
    frame: Frame, start: Array, scale: float, warmth: float
) -> Iterator[tuple[Softened, Iterate]]:
    """Each temperature's F in turn, with its minimiser. F must be finite at `start`."""
    vector = earlier = start
    axes, scales = Axes(frame.design), Scales(scale, scale, scale)
    for stage in range(STAGES):
        softened = Softened(frame, axes, warmth * COOLING**stage, scales)
        while (iterate := softened.at(vector)) is None:
            vector = np.append(vector[:-1], 2 * vector[-1])
        # The minimiser moves almost linearly with the temperature.
        ahead = softened.at(vector + COOLING * (vector - earlier)) if stage > 1 else None
        iterate = softened.minimise(ahead if ahead and ahead.value < iterate.value else iterate)
        earlier, vector = vector, iterate.vector
        value = min(scales.value, max(exact_value(frame, iterate), 1e-9 * scale))
        power = (iterate.shares * iterate.maxima.slope**2).sum() / frame.problem.n
        scales = Scales(value, scale, float(iterate.growth.value[0] / vector[-1] * power / 4))
        yield softened, iterate


def exact_value(frame: Frame, iterate: Iterate) -> float:
    """F at the iterate, with only the norm still rounded."""
    return float(iterate.vector[-1] * frame.eps + iterate.maxima.gain.max(axis=(0, 1)).mean())
