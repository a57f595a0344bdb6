import math

import numpy as np
import pytest
from scipy.special import logsumexp

import wdro_explorer as wx
from tests.truth import random_problem, random_sigma
from wdro_explorer.methods.smoothing import Objective

LOG_COSH = wx.Loss(value=lambda t: np.logaddexp(t, -t) - math.log(2), slope=np.tanh, convex=True)
CASES = [
    ("ols", math.inf),
    ("ols", 2.0),
    ("logistic", math.inf),
    ("logistic", 0.3),
    ("welsch", 1.5),
    (LOG_COSH, math.inf),
]


def make(loss, kappa, d, n=5, **settings):
    rng = np.random.default_rng(0)
    task = "logistic" if loss == "logistic" else "ols"
    sigma = random_sigma(rng, d) + np.eye(d)
    problem = random_problem(rng, task, n=n, d=d, eps=0.2, kappa=kappa, power=2, sigma=sigma)
    return problem.replace(loss=loss, **settings), (np.linspace(0.9, -0.4, d), 0.2, 2.5)


def flat(gradient):
    return np.append(gradient.theta, gradient[1:])


def on_a_grid(objective, point):
    """Each sample's gain at points that fill Z, with their log masses. One feature only."""
    problem, space, (theta, b, lam) = objective.problem, objective.space, point
    count = 701 if space.dimension == 2 else 40_001
    ends = (space.lower, space.upper) if space.bounded else (space.middle - 14, space.middle + 14)
    axes = np.meshgrid(*np.linspace(*ends, count).T)
    edge = np.where(np.arange(count) % (count - 1), 1.0, 0.5)
    masses = (np.outer(edge, edge) if space.dimension == 2 else edge).ravel()
    if not space.bounded:
        distance = sum((axis.ravel() - c) ** 2 for axis, c in zip(axes, space.middle, strict=True))
        masses = masses * np.exp(-distance / (2 * space.spread**2))
    root, own = math.sqrt(problem.sigma[0, 0]), problem.targets[:, None]
    x = axes[0].ravel() / root + problem.X.mean()
    cost = (root * (x - problem.X)) ** 2
    if space.dimension == 2:
        y = axes[1].ravel() / math.sqrt(problem.kappa) + own.mean()
        options = [(y, problem.kappa * (y - own) ** 2)]
    else:
        options = [(own, 0), *([(-own, problem.kappa)] if problem.kappa < math.inf else [])]
    loss = problem.loss
    gains = [loss.value(loss.argument(theta[0] * x + b, y)) - lam * (cost + c) for y, c in options]
    masses = np.tile(masses, len(options))
    return np.hstack(gains) + lam * problem.eps, np.log(masses / masses.sum())


@pytest.mark.parametrize(("loss", "kappa"), CASES)
@pytest.mark.parametrize("prior", ["gaussian", "box"])
def test_gradients_match_finite_differences(loss, kappa, prior):
    problem, point = make(loss, kappa, d=3 if prior == "gaussian" else 1, n=3)
    objective, centre = Objective(problem, prior=prior), np.append(point[0], point[1:])
    direction = np.random.default_rng(1).normal(size=len(centre))
    for function in [
        objective.exact,
        lambda at: objective.smoothed(at, 0.2),
        lambda at: objective.sampled(at, 0.2, 30),
    ]:
        up, down = (
            function((v[:-2], *v[-2:])).value for v in centre + np.outer([1e-5, -1e-5], direction)
        )
        assert flat(function(point).gradient) @ direction == pytest.approx(
            (up - down) / 2e-5, abs=2e-6
        )


@pytest.mark.parametrize("p", [1, 3, math.inf])
def test_gradients_in_other_norms(p):
    problem, point = make("logistic", 0.3, d=3, p=p)
    objective, step = Objective(problem), np.array([1.0, 2.0, -1.0]) * 1e-6
    for function in [objective.exact, lambda at: objective.sampled(at, 0.2, 30)]:
        up, down = (function((point[0] + s, *point[1:])).value for s in (step, -step))
        assert function(point).gradient.theta @ step == pytest.approx((up - down) / 2, abs=1e-12)


@pytest.mark.parametrize(("loss", "kappa"), CASES)
@pytest.mark.parametrize("prior", ["gaussian", "box"])
def test_values_match_a_plain_grid(loss, kappa, prior):
    problem, point = make(loss, kappa, d=1, n=3)
    objective = Objective(problem, prior=prior)
    if loss != "ols":
        point = (np.array([3.0]), 0.2, 0.4)  # the inner problem has two maxima here
    gains, log_masses = on_a_grid(objective, point)
    assert objective.exact(point).value == pytest.approx(gains.max(axis=1).mean(), abs=1e-3)
    for beta in (1.0, 0.05):
        truth = beta * logsumexp(gains / beta + log_masses, axis=1).mean()
        assert objective.smoothed(point, beta).value == pytest.approx(truth, abs=3e-5)


@pytest.mark.parametrize("beta", [1.0, 1e-3, 1e-12])
def test_ols_matches_the_gaussian_integral(beta):
    problem, (theta, _, lam) = make("ols", 2.0, d=4, sigma=None, fit_intercept=False)
    objective, lam = Objective(problem, spread=1.5), 3.0
    points = np.column_stack([problem.X, math.sqrt(2) * problem.targets])
    w, middle, nu = np.append(theta, -(0.5**0.5)), points.mean(axis=0), beta / (2 * 1.5**2)
    form, linear = (lam + nu) * np.eye(5) - np.outer(w, w), lam * points + nu * middle
    peak = np.vecdot(linear @ np.linalg.inv(form), linear) - lam * (points**2).sum(axis=1)
    truth = (
        lam * 0.2 + peak.mean() - nu * middle @ middle - beta / 2 * np.linalg.slogdet(form / nu)[1]
    )
    assert objective.smoothed((theta, 0, lam), beta).value == pytest.approx(
        truth, abs=1e-8 * beta + 1e-13
    )


@pytest.mark.parametrize(("loss", "kappa"), CASES)
@pytest.mark.parametrize("prior", ["gaussian", "box"])
def test_the_limit_of_small_beta_is_f(loss, kappa, prior):
    problem, point = make(loss, kappa, d=1, n=3)
    objective = Objective(problem, prior=prior)
    exact, smoothed = objective.exact(point), objective.smoothed(point, 1e-12)
    # F − F^β is (D/2) β|log β| to first order, and up to twice that against a wall.
    share = (exact.value - smoothed.value) / (1e-12 * math.log(1e12) * objective.space.dimension)
    assert 0.45 < share < (0.6 if prior == "gaussian" else 1.15)
    np.testing.assert_allclose(flat(smoothed.gradient), flat(exact.gradient), atol=1e-6)
    assert np.isfinite(flat(objective.sampled(point, 1e-12, 8).gradient)).all()


@pytest.mark.parametrize(("loss", "kappa"), CASES)
def test_both_samplers_estimate_the_same_integral(loss, kappa):
    problem, point = make(loss, kappa, d=1, n=3)
    objective = Objective(problem)
    if loss != "ols":
        point = (np.array([3.0]), 0.2, 0.6)
    truth = objective.smoothed(point, 1.0)
    for sampler, draws in [("prior", 200_000), ("guided", 10_000)]:
        found = objective.sampled(point, 1.0, draws, sampler=sampler)
        assert found.value == pytest.approx(truth.value, abs=0.02)
        np.testing.assert_allclose(flat(found.gradient), flat(truth.gradient), atol=0.05, rtol=0.03)


def test_only_guided_draws_survive_small_beta_in_many_dimensions():
    problem, point = make("logistic", 1.0, d=20)
    objective = Objective(problem)
    truth = objective.smoothed(point, 1e-6).value
    guided = objective.sampled(point, 1e-6, 8, sampler="guided")
    plain = objective.sampled(point, 1e-6, 1024)
    assert guided.value == pytest.approx(truth, abs=1e-7)
    assert guided.effective_draws > 7 and plain.effective_draws < 1.01
    assert plain.value < truth - 10


def test_f_is_infinite_below_the_paraboloid_unless_z_is_a_box():
    problem, (theta, b, _) = make("ols", 2.0, d=1, sigma=None)
    below = (theta, b, 0.99 * (theta @ theta + 0.5))
    assert Objective(problem).exact(below).value == math.inf
    assert Objective(problem).smoothed(below, 1e-3).value == math.inf
    assert Objective(problem, prior="box").exact(below).value < math.inf


@pytest.mark.parametrize("seed", range(24))
def test_the_propositions_bound_the_optimum(seed):
    rng = np.random.default_rng(seed)
    loss, kappa = (
        ["ols", "ols", "logistic"][seed % 3],
        [10 ** rng.uniform(-1, 1), math.inf][seed % 2],
    )
    problem = random_problem(
        rng, loss, eps=10 ** rng.uniform(-3, -1.5), kappa=kappa, power=2, sigma=random_sigma(rng, 3)
    )
    objective = Objective(problem)
    feasible, (theta, _, lam) = objective.feasible, objective.optimum.point
    assert feasible.lam_min_proven == (loss == "ols" and kappa < math.inf)
    assert feasible.least_lam(problem.cost.steepness(theta) ** 2) <= lam <= feasible.lam_max


@pytest.mark.parametrize(("loss", "kappa"), CASES[:3])
def test_projection_finds_the_nearest_point(loss, kappa):
    feasible = Objective(make(loss, kappa, d=2)[0]).feasible
    rng = np.random.default_rng(0)
    points = rng.normal(size=(400, 4)) * 10 ** rng.uniform(-2, 3, size=(400, 4))
    nearest = feasible.project(points)
    assert (nearest[:, -1] >= feasible.least_lam((nearest[:, :2] ** 2).sum(axis=1)) - 1e-9).all()
    assert (nearest[:, -1] <= feasible.lam_max * (1 + 1e-12)).all()
    angles = np.einsum("ik,ijk->ij", points - nearest, nearest[None] - nearest[:, None])
    assert angles.max() < 1e-7


@pytest.mark.parametrize(
    ("changes", "argument"),
    [
        ({"power": 1}, "power"),
        ({"loss": "svm"}, "loss"),
        ({"eps": 0}, "eps"),
        ({"p": 1}, "p"),
    ],
)
def test_what_cannot_be_smoothed_is_refused(changes, argument):
    problem, point = make("logistic", 1.0, d=2)
    with pytest.raises(wx.InputError) as error:
        Objective(problem.replace(**changes)).smoothed(point, 0.1)
    assert error.value.argument == argument
