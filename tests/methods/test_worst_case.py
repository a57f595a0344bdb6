from math import inf

import numpy as np
import pytest

import wdro_explorer as wx
from tests.truth import expected_loss, random_problem, random_sigma, wasserstein
from wdro_explorer.methods.worst_case.certifier import Tolerances, certify
from wdro_explorer.methods.worst_case.escaping import default_anchor, escaping_loss

LOSSES = ["svm", "logistic", "lad", "ols"]


def assert_is_worst_case(fit, worst):
    assert worst.certified
    assert worst.weight.min() > 0
    assert wasserstein(fit.problem, worst) <= fit.problem.eps + 1e-7
    assert abs(expected_loss(fit, worst) - fit.value) <= 1e-5 + 1e-5 * fit.value


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(25))
def test_worst_cases_of_optimal_and_arbitrary_models_lie_in_the_ball(loss, seed):
    rng = np.random.default_rng(seed)
    problem = random_problem(
        rng,
        loss,
        eps=rng.choice([0, 0.003, 0.05, 0.4, 3]),
        p=rng.choice([1, 1.5, 2, 4, inf]),
        kappa=rng.choice([0.1, 0.8, 4, inf]),
        sigma=random_sigma(rng, 3),
        fit_intercept=seed % 3 > 0,
    )
    for fit in (wx.solve(problem), wx.evaluate(problem, rng.normal(size=3), 0.3)):
        assert_is_worst_case(fit, wx.worst_distribution(fit))


LINE = [[-2.0], [-1.5], [1.5], [3.0]], [-1, -1, 1, 1]


@pytest.mark.parametrize(
    ("settings", "theta", "regime"),
    [
        ({"loss": "logistic", "eps": 0}, 1, "nothing moves"),
        ({"loss": "logistic"}, 0, "nothing moves"),
        ({"loss": "logistic", "eps": 0, "kappa": 0}, 1, "flips only"),
        ({"loss": "logistic", "kappa": 0.5}, 1, "flips only"),
        ({"loss": "logistic"}, 1, "not attained"),
        ({"loss": "logistic", "kappa": 2.5, "eps": 1}, 1, "not attained"),
        ({"loss": "svm"}, 1, "not attained"),
        ({"loss": "svm"}, 1 / 1.5, "attained"),
        ({"loss": "svm", "kappa": 3.5, "eps": 1}, 1, "attained"),
        ({"loss": "lad", "kappa": 0.5}, 0, "attained"),
        ({"loss": "ols", "kappa": 1}, 0, "attained"),
    ],
)
def test_regimes(settings, theta, regime):
    fit = wx.evaluate(wx.Problem(*LINE, **settings), [theta])
    worst = wx.worst_distribution(fit)
    assert (worst.regime, worst.asymptotic) == (regime, regime == "not attained")
    assert_is_worst_case(fit, worst)


def test_a_perfect_least_squares_fit_shifts_every_sample_equally():
    fit = wx.evaluate(wx.Problem([0, 1, 2], [0, 2, 4], loss="ols", eps=0.25), [2.0])
    np.testing.assert_allclose(wx.worst_distribution(fit).sample_pts[0][:, 0], [0.5, 1.5, 2.5])


def test_mass_and_gap_shrink_with_gamma_while_distance_grows():
    fit = wx.evaluate(wx.Problem(*LINE, eps=0.5), [1.0])
    for gamma in (1e-2, 1e-4, 1e-6):
        step = wx.candidate_distribution(fit, gamma, anchor=3)
        assert (step.gamma_used, step.source_index[-1]) == (gamma, 3)
        assert step.weight[-1] == pytest.approx(gamma / 4)
        assert step.sample_pts[0][-1, 0] == pytest.approx(3 - 0.5 * 4 / gamma)
        assert step.optimality_gap == pytest.approx(gamma / 4 * np.logaddexp(0, 3), rel=1e-6)
        assert step.certified == (gamma < 1e-5)


def test_with_flips_gamma_comes_out_of_the_budget():
    fit = wx.evaluate(wx.Problem(*LINE, eps=1, kappa=2.5), [1.0])
    step = wx.candidate_distribution(fit, 0.1, anchor=3)
    leftover = 0.9 - 2.5 / 4
    eta = 0.1 / (leftover + 2.5 - 1 + 0.1 + 1)
    assert step.transport_cost == pytest.approx(0.9 - 2.5 * eta / 4)
    assert step.weight[step.source_index == 3] == pytest.approx([(1 - eta) / 4, eta / 4])


def test_the_loop_decays_the_given_gamma_and_raises_rather_than_return_uncertified():
    fit = wx.evaluate(wx.Problem(*LINE), [1.0])
    assert wx.worst_distribution(fit, gamma=0.5, gamma_decay=0.01).gamma_used == 0.5 * 0.01**3
    assert wx.worst_distribution(fit, objective_atol=0.1)["gamma_used"] == 0.1
    with pytest.raises(wx.CertificationError, match="optimality gap"):
        wx.worst_distribution(fit, max_iter=2)


@pytest.mark.parametrize(
    "option",
    [{"gamma": 0}, {"gamma": 0.2}, {"max_iter": 0}, {"gamma_decay": 1}, {"objective_atol": -1}],
)
def test_options_out_of_range_are_named(option):
    fit = wx.evaluate(wx.Problem(*LINE, eps=0.1, kappa=1), [1.0])
    with pytest.raises(ValueError, match=next(iter(option))):
        wx.worst_distribution(fit, **option)


def test_atoms_keep_the_users_labels():
    fit = wx.evaluate(wx.Problem(LINE[0], ["no", "no", "yes", "yes"], kappa=0.4), [1.0])
    worst = wx.worst_distribution(fit)
    assert worst.sample_pts[1][worst.source_index == 3].tolist() == ["no"]


def test_the_certifier_rejects_a_wrong_marginal_and_an_overspent_budget():
    fit = wx.evaluate(wx.Problem(*LINE, loss="lad"), [0.5])
    worst, lenient = wx.worst_distribution(fit), Tolerances(objective_atol=100)
    lopsided = worst.atoms._replace(weight=np.array([0.3, 0.2, 0.25, 0.25]))
    overspent = worst.atoms._replace(features=worst.atoms.features + 1)
    assert certify(fit, worst.atoms, worst.regime, lenient).certified
    assert not certify(fit, lopsided, worst.regime, lenient).certified
    assert not certify(fit, overspent, worst.regime, lenient).certified


@pytest.mark.parametrize("loss", ["svm", "logistic", "lad"])
@pytest.mark.parametrize("kappa", [0.1, 2, inf])
@pytest.mark.parametrize("seed", range(4))
def test_skipping_hopeless_gammas_finds_the_first_that_passes(loss, kappa, seed):
    rng = np.random.default_rng(seed)
    fit = wx.evaluate(random_problem(rng, loss, eps=0.3, kappa=kappa), rng.normal(size=3), 0.3)
    schedule = [wx.candidate_distribution(fit, 0.3 * 0.5**attempt) for attempt in range(20)]
    foreseen = [escaping_loss(fit, each.gamma_used, default_anchor(fit)) for each in schedule]
    assert foreseen == pytest.approx([each.expected_loss for each in schedule], rel=1e-11)
    first = next(each for each in schedule if each.certified)
    assert wx.worst_distribution(fit, gamma=0.3).gamma_used == first.gamma_used


def test_a_flip_of_a_tiny_share_is_not_rounded_away():
    problem = wx.Problem([-1e9, 1e9], [0, 1], eps=1e-7, kappa=1e6)
    worst = wx.worst_distribution(wx.evaluate(problem, [10]))
    assert worst.transport_cost == pytest.approx(1e-7)
    assert worst.expected_loss == pytest.approx(1e-7 / 1e6 * 1e10)
