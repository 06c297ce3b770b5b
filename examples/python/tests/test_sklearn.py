"""sdkde.KernelDensity among scikit-learn's tools."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neighbors
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from sdkde import SDKDE, Axis, KernelDensity, Scott
from truth import two_groups

X = two_groups(200, 2)


@pytest.mark.parametrize(
    "estimator", [KernelDensity(), KernelDensity(bandwidth=0.5, score_estimator=None)], ids=repr
)
def test_it_passes_the_estimator_checks(estimator: KernelDensity) -> None:
    results = check_estimator(estimator, on_skip=None)
    # scikit-learn runs that one only under an environment variable.
    unpassed = {result["check_name"] for result in results if result["status"] != "passed"}
    assert unpassed <= {"check_array_api_input"}


@pytest.mark.parametrize(
    ("kernel", "their_kernel", "their_bandwidth"),
    [
        ("gaussian", "gaussian", 1),
        ("epanechnikov", "epanechnikov", 6**0.5),
        ("uniform", "tophat", 2),
    ],
)
def test_without_a_score_it_gives_scikit_learns_numbers(
    kernel: str, their_kernel: str, their_bandwidth: float
) -> None:
    weights = np.linspace(1, 2, len(X))
    ours = KernelDensity(kernel=kernel, bandwidth=1, score_estimator=None, tolerance=0)
    theirs = neighbors.KernelDensity(kernel=their_kernel, bandwidth=their_bandwidth)
    for estimator in (ours, theirs):
        estimator.fit(X, sample_weight=weights)
    assert_allclose(ours.score_samples(X), theirs.score_samples(X))
    assert ours.score(X) == pytest.approx(theirs.score(X))


def test_a_search_finds_what_scikit_learns_estimator_finds() -> None:
    grid = {"bandwidth": np.geomspace(0.3, 3, 7)}
    ours = GridSearchCV(KernelDensity(score_estimator=None), grid).fit(X)
    theirs = GridSearchCV(neighbors.KernelDensity(), grid).fit(X)
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(theirs.best_score_)


def test_a_search_in_other_processes_prefers_the_defaults_to_a_rule() -> None:
    estimator = KernelDensity(support=[Axis.at_least(-20), Axis.real()])
    grid = {"bandwidth": [Scott(adjust=2), "silverman", "auto"]}
    assert GridSearchCV(estimator, grid, n_jobs=2).fit(X).best_params_ == {"bandwidth": "auto"}


def test_it_is_sdkde_in_a_pipeline() -> None:
    scaled = StandardScaler().fit_transform(X)
    pipeline = clone(make_pipeline(StandardScaler(), KernelDensity())).fit(X)
    assert_array_equal(pipeline.score_samples(X), SDKDE(scaled).log_pdf(scaled))
    assert_array_equal(pipeline[-1].sample(5, random_state=3), SDKDE(scaled).draw(5, 3))
