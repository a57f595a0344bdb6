"""A lower bound must be true whatever dual point it is given."""

import math

import numpy as np
import pytest

import wdro_explorer as wx
from benchmarks.solver_cases import EXACT, sample
from wdro_explorer.methods.linear.certificate import lower_bound, projected
from wdro_explorer.methods.linear.design import independent
from wdro_explorer.methods.linear.interior import InteriorPoint
from wdro_explorer.methods.linear.newton import Newton
from wdro_explorer.methods.linear.program import Dual, Solved, make_program
from wdro_explorer.methods.linear.schedule import suits_newton
from wdro_explorer.methods.linear.solver import Solver
from wdro_explorer.problem.losses import LOSSES


@pytest.mark.parametrize("loss", EXACT)
@pytest.mark.parametrize(("eps", "p", "kappa"), [(0, 2, 1), (0.03, 1, 0.5), (0.1, 3, math.inf)])
def test_no_spoilt_dual_point_proves_too_much(loss, eps, p, kappa):
    X, y = sample(loss, 50, 3)
    problem = wx.Problem(np.c_[X, X[:, 0]] + 5, y, loss=loss, eps=eps, p=p, kappa=kappa)
    best, design = wx.solve(problem).value, Solver(problem).robust_design
    nearby, root = wx.solve(problem.replace(eps=0.9 * eps)), 1 / problem.power
    below = Solved(nearby.problem.eps**root, nearby.lower_bound**root / design.unit)
    program = make_program(problem, design if eps else independent(design), below)
    method, rng = (
        (Newton if suits_newton(program) else InteriorPoint)(program),
        np.random.default_rng(0),
    )
    next(gap for gap in method.steps() if gap < 1e-9)
    found = method.candidate()
    bounds = []
    for size in np.geomspace(1e-7, 3, 40):
        noise = size * rng.normal(size=(2, program.design.n)) + size * rng.normal()
        slopes, flips = np.array(found.dual) + noise
        spoilt = found._replace(dual=Dual(slopes, flips), gradient=None)
        bounds += [lower_bound(program, each) for each in (spoilt, projected(program, spoilt))]
    assert best * (1 - 1e-3) < (design.unit * max(bounds)) ** problem.power <= best * (1 + 1e-12)


@pytest.mark.parametrize("name", ["svm", "logistic", "lad"])
def test_conjugates_match_a_search(name):
    loss, rng, t = LOSSES[name], np.random.default_rng(0), np.linspace(-20, 20, 8001)[:, None]
    flips = rng.random(20) * loss.classifies
    slopes = rng.uniform(*loss.slope_range, 20) + flips
    searched = (slopes * t - (1 - flips) * loss.value(t) - flips * loss.value(-t)).max(axis=0)
    assert loss.conjugate(slopes, flips) == pytest.approx(searched, abs=1e-5)
