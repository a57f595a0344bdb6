import math
import pickle

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, make_moons
from sklearn.exceptions import NotFittedError
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import wdro_explorer as wx
from tests.truth import CLASSIFIERS, LOSS_OF, random_problem
from wdro_explorer.studies.estimators import (
    SatisficingClassifier,
    SatisficingRegressor,
    WassersteinClassifier,
    WassersteinClassifierCV,
    WassersteinRegressor,
    WassersteinRegressorCV,
)
from wdro_explorer.studies.kernels import Kernel, kernel_features

IRIS = load_iris(as_frame=True)
FLOWERS, SPECIES = IRIS.data, IRIS.target_names[IRIS.target]
MOONS = make_moons(120, noise=0.1, random_state=0)


def sample(loss, **settings):
    return random_problem(np.random.default_rng(0), loss, n=60, **settings)


def estimator_for(loss, **settings):
    return (WassersteinClassifier if loss in CLASSIFIERS else WassersteinRegressor)(
        loss, **settings
    )


@pytest.mark.parametrize(
    "estimator",
    [
        WassersteinClassifier(),
        WassersteinRegressor(),
        WassersteinClassifier("svm", eps=0.01, kernel="rbf", n_components=15),
        WassersteinRegressor("lad", sigma="standardize", kappa=2),
        WassersteinClassifierCV(radii=[0.01, 0.1], cv=2),
        WassersteinRegressorCV(radii=2, cv=2),
        SatisficingClassifier(),
        SatisficingRegressor(),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_passes_scikit_learns_checks(estimator):
    outcomes = check_estimator(estimator)
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 40


@pytest.mark.parametrize("loss", LOSS_OF)
def test_gives_the_librarys_fit_and_worst_case(loss):
    settings = {"eps": 0.05, "p": 1, "kappa": 2, "sigma": "mahalanobis"}
    problem = sample(loss, **settings)
    fit = wx.solve(problem)
    model = pickle.loads(pickle.dumps(estimator_for(loss, **settings).fit(problem.X, problem.y)))
    assert model.coef_.ravel() == pytest.approx(fit.theta)
    assert model.predict(problem.X) == pytest.approx(fit.predict(problem.X))
    assert model.robust_obj == pytest.approx(math.sqrt(fit.value) if loss == "ols" else fit.value)
    worst = model.worst_distribution(problem.X, problem.y, asymptotic_options={"gamma": 0.01})
    features, targets = worst["sample_pts"]
    losses = LOSS_OF[loss](features @ fit.theta + fit.intercept, targets)
    assert worst["certified"]
    assert worst["weight"] @ losses == pytest.approx(fit.value, abs=1e-4)


def test_worst_distribution_keeps_the_fitted_model_and_ball():
    problem = sample("lad")
    model = WassersteinRegressor("lad", sigma="standardize").fit(problem.X, problem.y)
    X, y = 3 * problem.X[:20], problem.y[:20]
    worst = model.set_params(eps=5).worst_distribution(X, y)
    steepness = np.linalg.norm(model.coef_ * problem.X.std(axis=0))
    expected = np.abs(model.predict(X) - y).mean() + 0.1 * steepness
    assert worst["expected_loss"] == pytest.approx(expected)


def test_a_badly_scaled_sigma_survives_being_kept():
    X, y = load_breast_cancer(return_X_y=True)
    model = WassersteinClassifier("svm", eps=0.01, sigma="mahalanobis").fit(X, y)
    assert model.worst_distribution(X, y)["target_objective"] == pytest.approx(model.robust_obj)


def test_probabilities_match_logistic_regression_at_radius_zero():
    problem = sample("logistic")
    ours = WassersteinClassifier(eps=0).fit(problem.X, problem.y)
    theirs = LogisticRegression(C=1e12, tol=1e-10).fit(problem.X, problem.y)
    assert ours.predict_proba(problem.X) == pytest.approx(theirs.predict_proba(problem.X), abs=1e-4)
    assert not hasattr(WassersteinClassifier("svm"), "predict_proba")


def test_several_classes_are_fitted_one_against_the_rest():
    model = WassersteinClassifier(eps=0.02).fit(FLOWERS, SPECIES)
    wrapped = OneVsRestClassifier(WassersteinClassifier(eps=0.02)).fit(FLOWERS, SPECIES)
    assert model.predict_proba(FLOWERS) == pytest.approx(wrapped.predict_proba(FLOWERS))
    assert model.robust_obj == pytest.approx([part.robust_obj for part in wrapped.estimators_])
    worst = model.worst_distribution(FLOWERS, SPECIES, positive_class="virginica")
    assert worst["target_objective"] == pytest.approx(model.robust_obj[2])
    with pytest.raises(ValueError, match=r"positive_class must be one of \['setosa'"):
        model.worst_distribution(FLOWERS, SPECIES)
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(FLOWERS.iloc[:, ::-1])


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_cross_validated_form_agrees_with_a_grid_search(kernel):
    (X, y), groups, radii = MOONS, np.arange(120) % 7, [0.003, 0.03, 0.3]
    settings = {"sigma": "standardize", "kernel": kernel, "n_components": 10}
    model = WassersteinClassifierCV(radii=radii, cv=GroupKFold(3), **settings).fit(X, y, groups)
    search = GridSearchCV(
        WassersteinClassifier(**settings), {"eps": radii}, cv=GroupKFold(3), scoring="neg_log_loss"
    ).fit(X, y, groups=groups)
    losses = -search.cv_results_["mean_test_score"]
    assert model.cross_validation_.held_out_loss == pytest.approx(losses, rel=1e-3)
    assert model.eps_ == search.best_params_["eps"]
    assert model.coef_ == pytest.approx(search.best_estimator_.coef_)


def test_satisficing_form_is_satisfice():
    problem = sample("lad", kappa=3)
    model = SatisficingRegressor("lad", tau=1.3, kappa=3).fit(problem.X, problem.y)
    assert model.fragility_ == wx.satisfice(problem, 1.3).fragility
    assert SatisficingClassifier().fit(FLOWERS, SPECIES).score(FLOWERS, SPECIES) > 0.9


def test_a_kernel_model_is_a_linear_one_on_nystroem_features():
    X, y = MOONS
    model = WassersteinClassifier(eps=0.01, kernel="rbf", kernel_gamma=2, n_components=30).fit(X, y)
    features = Nystroem(gamma=2, n_components=30, random_state=0)
    pipeline = make_pipeline(features, WassersteinClassifier(eps=0.01)).fit(X, y)
    assert model.decision_function(X) == pytest.approx(pipeline.decision_function(X))
    linear = make_pipeline(StandardScaler(), WassersteinClassifier(eps=0.01)).fit(X, y)
    assert model.score(X, y) > 0.98 > 0.92 > linear.score(X, y)
    with pytest.raises(ValueError, match="feature space"):
        model.worst_distribution(X, y)


def test_standardized_kernel_features_ignore_the_inputs_units():
    def scores(units):
        problem = wx.Problem(MOONS[0] * units, MOONS[1], eps=0.01, sigma="standardize")
        feature_map = kernel_features(problem, Kernel(n_components=15))
        grid = np.array([[0.0, 0], [1, 1], [2, -1]]) * units
        return wx.solve(feature_map.lift(problem)).scores(feature_map(grid))

    assert scores([1000, 0.01]) == pytest.approx(scores([1, 1]), rel=1e-4)


def test_bad_input_is_named():
    X, y = MOONS
    with pytest.raises(NotFittedError):
        WassersteinClassifier().worst_distribution(X, y)
    with pytest.raises(ValueError, match="loss must be one of svm, logistic"):
        WassersteinClassifier("ols").fit(X, y)
    with pytest.raises(ValueError, match="kernel must be one of linear, rbf"):
        WassersteinRegressor(kernel="gauss").fit(X, y)
    with pytest.raises(ValueError, match="GroupKFold"):
        WassersteinRegressorCV().fit(X, y, groups=y)
    model = WassersteinClassifier().fit(X, y)
    with pytest.raises(ValueError, match=r"gamma_decay.*not 'decay'"):
        model.worst_distribution(X, y, {"decay": 0.5})
    with pytest.raises(ValueError, match="not one of the classes"):
        model.worst_distribution(X, y + 1)
