import math

import numpy as np
import pytest

import wdro_explorer as wx
from wdro_explorer.methods.smoothing import Objective
from wdro_explorer.studies import laboratory as lab


@pytest.mark.parametrize("first_seed", [0, 100])
def test_fixed_beta_stalls_while_vanishing_beta_keeps_falling(first_seed):
    runs = lab.race(lab.race_problem(), seeds=range(first_seed, first_seed + 5))
    gaps = {}
    for method in ("fixed", "vanishing"):
        history = runs[method].advance(5000).history
        gaps[method] = history.gap[history.step >= 500][0], history.gap[-1]
        assert runs[method].status.ok
    assert np.median(gaps["fixed"][1]) > 0.7 * np.median(gaps["fixed"][0])
    assert np.median(gaps["vanishing"][1]) < 0.3 * np.median(gaps["vanishing"][0])
    assert gaps["fixed"][1].min() > 10 * gaps["vanishing"][1].max()
    split = lab.split_error(runs["fixed"], which=2)
    assert split.dominant == "smoothing" and split.gap == pytest.approx(gaps["fixed"][1][2])
    assert lab.split_error(runs["vanishing"]).dominant == "optimisation"


@pytest.mark.parametrize("d", [5, 20])
def test_the_guided_sampler_removes_the_floor(d):
    runs = lab.race(lab.dimension_problem(d), seeds=[0])
    plain, guided = runs["vanishing"].advance(1500), runs["guided"].advance(1500)
    assert plain.gap > 0.3 and not plain.status.ok
    assert guided.gap < 3e-3 and guided.status.ok
    split = lab.split_error(plain)
    assert "is sampling" in split.verdict and split.effective_draws < 1.1
    assert abs(lab.split_error(guided).sampling) < 1e-4


@pytest.mark.parametrize("name", ["kink", "flips"])
def test_gradients_close_in_on_the_subdifferential(name):
    example = lab.load_example(name)
    cut = lab.objective_slice(example.line, 1e-4, 16, sampler="guided")
    assert (cut.smoothed.values < cut.exact.values).all()
    np.testing.assert_allclose(cut.sampled.values, cut.smoothed.values, atol=1e-4)
    assert cut.kinks
    for position, left, right in cut.kinks:
        steps = position + np.array([-1e-6, 0, 1e-6])
        values = [example.objective.exact((at, 0, example.point.lam)).value for at in steps]
        np.testing.assert_allclose(np.diff(values) / 1e-6, [left, right], atol=1e-4)
        inside = example.objective.smoothed((position, 0, example.point.lam), 1e-6)
        assert left + 0.01 < inside.gradient.theta[0] < right - 0.01
        rise = cut.subdifferential[cut.subdifferential[:, 0] == position, 1]
        assert (rise[0], rise[-1]) == (left, right)


def test_a_smooth_line_has_no_kinks_and_may_run_along_lam():
    example = lab.load_example("quadratic")
    line = lab.Line(example.objective, example.point, (0.1, 5.0), along="lam")
    cut = lab.objective_slice(line, 0.1)
    assert not line.kinks and not example.line.kinks
    np.testing.assert_array_equal(np.isinf(cut.exact.values), cut.positions <= 0.8**2)
    assert cut.sampled.values[-1] == pytest.approx(
        example.objective.sampled((0.8, 0, 5.0), 0.1, 64).value
    )


@pytest.mark.parametrize(("name", "prior"), [("kink", "gaussian"), ("quadratic", "box")])
def test_distances_keep_to_the_rates_of_theorem_2_3(name, prior):
    found = lab.convergence_in_beta(lab.load_example(name, prior).line, [0.1, 1e-2, 1e-4])
    constants = found.value_error / found.value_rate
    assert constants.min() > 0.3 and constants[-1] <= constants[0]
    assert (found.graph_distance <= found.graph_rate).all()
    assert found.graph_distance[-1] < found.graph_distance[0] / 50


def test_critical_points_move_to_those_of_f():
    example = lab.load_example("two_lines")
    points = lab.critical_points(example.objective, example.line.span, [0.1, 0.003, 0])
    warm, cool, exact = ([p for p in points if p.beta == beta] for beta in (0.1, 0.003, 0))
    assert [p.kind for p in exact] == ["minimum", "saddle", "minimum"]
    far, near = (
        np.abs(np.array([p[1:3] for p in ps]) - [p[1:3] for p in exact]) for ps in (warm, cool)
    )
    assert near.max() < far.max() / 10
    assert min(p.value for p in exact) == pytest.approx(example.objective.optimum.value, rel=1e-5)
    for point in exact[::2]:
        assert lab.moreau_gradient(example.objective, (point.theta, 0, point.lam), 10) < 1e-3


def test_moreau_gradient_tends_to_the_gradient():
    example = lab.load_example("quadratic")
    theta, _, lam = example.objective.exact(example.point).gradient
    found = lab.moreau_gradient(example.objective, example.point, 1000)
    assert found == pytest.approx(math.hypot(theta[0], lam), rel=0.02)


@pytest.mark.parametrize("name", lab.EXAMPLES)
@pytest.mark.parametrize("prior", ["gaussian", "box"])
def test_gibbs_measure_concentrates_on_the_maximisers(name, prior):
    example = lab.load_example(name, prior)
    spreads = []
    for beta in (0.3, 1e-3, 1e-12):
        gibbs = lab.gibbs_measure(example.objective, example.point, example.sample, beta)
        assert np.trapezoid(gibbs.density.sum(axis=0), gibbs.offsets) == pytest.approx(1, abs=0.02)
        distance = np.abs(gibbs.offsets[:, None] - gibbs.maximisers).min(axis=1)
        spreads.append(np.trapezoid(gibbs.density.sum(axis=0) * distance, gibbs.offsets))
    assert spreads[2] < 1e-5 and spreads[1] < spreads[0] / 5
    assert len(gibbs.maximisers) == (2 if name == "kink" else 1)
    assert gibbs.effective_draws == pytest.approx(1)


@pytest.mark.parametrize("sampler", ["prior", "guided"])
def test_weighted_draws_follow_the_gibbs_measure(sampler):
    objective = Objective(lab.dimension_problem(2, n=5, loss="logistic", kappa=0.3))
    for sample in range(5):
        gibbs = lab.gibbs_measure(objective, ([1, 2], 0, 1), sample, 0.5, 40_000, sampler=sampler)
        for moment, drawn in [(1, 1), (gibbs.offsets, gibbs.draw_offsets)]:
            truth = np.trapezoid(gibbs.density[1] * moment, gibbs.offsets)
            found = gibbs.draw_weights @ (gibbs.draws_flipped * drawn)
            assert found == pytest.approx(truth, abs=0.03)


def test_landscape_agrees_with_the_objective():
    objective = Objective(lab.dimension_problem(1, kappa=2.0, sigma=[4.0], fit_intercept=True))
    found = lab.objective_landscape(objective)
    np.testing.assert_array_equal(
        np.isinf(found.values), found.lams[:, None] <= found.infinite_below
    )
    point = (found.thetas[40], found.intercepts[40], found.lams[50])
    assert found.values[50, 40] == pytest.approx(objective.exact(point).value)
    assert -1e-9 < found.gaps.min() < 0.01
    assert (found.outline[:, 1] > found.outline[:, 0] ** 2 / 4 + 0.5).all()
    start = wx.sgd(objective, "vanishing", steps=0, start=point).points[0]
    np.testing.assert_allclose([*start.theta, *start[1:]], point)


def test_a_landscape_of_several_features_is_the_slice_through_the_optimum():
    objective = Objective(lab.dimension_problem(3, sigma=[4.0, 1.0, 0.5], fit_intercept=True))
    found, best = lab.objective_landscape(objective), objective.optimum.point
    point = found.point_at(found.thetas[40], found.lams[50])
    assert found.values[50, 40] == pytest.approx(objective.exact(point).value)
    assert found.place(point) == pytest.approx((found.thetas[40], found.lams[50]))
    assert np.hstack(found.point_at(*found.place(best))) == pytest.approx(np.hstack(best))


@pytest.mark.parametrize(
    ("argument", "call"),
    [
        ("objective", lambda e: lab.Line(e, e.point, (0, 1))),
        ("objective", lambda e: lab.critical_points(e, (0, 1))),
        ("objective", lambda e: lab.gibbs_measure(e, e.point, 0, 0.1)),
        ("objective", lambda e: lab.moreau_gradient(e, e.point, 1)),
        ("objective", lab.objective_landscape),
        ("line", lab.convergence_in_beta),
        ("line", lambda e: lab.objective_slice(e, 0.1)),
        ("run", lab.split_error),
        ("span", lambda e: lab.Line(e.objective, e.point, 1)),
        ("span", lambda e: lab.critical_points(e.objective, [1])),
        ("span", lambda e: lab.objective_landscape(e.objective, (1, 0))),
        ("n", lambda _: lab.dimension_problem(5, 10**10)),
        (
            "draws",
            lambda _: Objective(lab.dimension_problem(99)).sampled(([0] * 99, 0, 1), 1, 10**6),
        ),
    ],
)
def test_the_wrong_kind_or_size_of_argument_is_named(argument, call):
    with pytest.raises(wx.InputError, match=f"^{argument} must"):
        call(lab.load_example())
