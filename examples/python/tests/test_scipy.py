"""sdkde.gaussian_kde beside SciPy's."""

import pickle
from typing import Any

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import sdkde
from truth import correlated_rows, normal_rows

METHODS = [None, "scott", "silverman", 0.3, 2, lambda kde: kde.neff**-0.25]
DATA = correlated_rows(200, 3).T
WEIGHTS = np.linspace(0.1, 2, 200)


def both(*arguments: Any, **options: Any) -> tuple[sdkde.gaussian_kde, Any]:
    return sdkde.gaussian_kde(*arguments, **options), stats.gaussian_kde(*arguments)


@given(st.integers(1, 5), st.sampled_from(METHODS), st.booleans(), st.integers(0, 2**32))
def test_it_gives_scipys_numbers(d: int, method: Any, is_weighted: bool, seed: int) -> None:
    data, points = correlated_rows(200, d, seed).T, 2 * correlated_rows(9, d, seed + 1).T
    ours, theirs = both(data, method, WEIGHTS if is_weighted else None, tolerance=0)
    assert_allclose(ours(points), theirs(points), rtol=1e-9, atol=1e-300)
    assert_allclose(ours.logpdf(points), theirs.logpdf(points), rtol=1e-9)
    for name in ("d", "n", "neff", "factor", "weights", "dataset", "covariance", "inv_cov"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-9, err_msg=name)


@pytest.mark.parametrize("d", [1, 2, 5])
def test_the_default_tolerance_holds_on_a_large_sample(d: int) -> None:
    data = correlated_rows(20_000, d).T
    ours, theirs = both(data)
    assert_allclose(ours.pdf(data[:, :300]), theirs.pdf(data[:, :300]), rtol=1e-6)


@pytest.mark.parametrize(
    ("d", "points"),
    [(1, 0.5), (1, [0.5]), (1, [0, 1]), (1, [[0, 1]]), (1, [])]
    + [(2, [0, 1]), (2, [[0, 1]]), (2, [[0], [1]]), (2, [[0, 1], [2, 3]])],
)
def test_points_take_scipys_shapes(d: int, points: Any) -> None:
    ours, theirs = both(DATA[0] if d == 1 else DATA[:d], tolerance=0)
    assert_allclose(ours.evaluate(points), theirs.evaluate(points), strict=True)
    assert_allclose(ours.logpdf(points), theirs.logpdf(points), strict=True)


@pytest.mark.parametrize("ends", [(-1, 0.5), (0.5, -1), (-np.inf, 0), (-np.inf, np.inf)])
def test_an_integral_in_one_dimension(ends: tuple[float, float]) -> None:
    ours, theirs = both(DATA[0], None, WEIGHTS)
    assert ours.integrate_box_1d(*ends) == pytest.approx(theirs.integrate_box_1d(*ends), abs=1e-6)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_the_mass_in_a_box(d: int) -> None:
    ours, theirs = both(DATA[:d, :40], None, WEIGHTS[:40])
    low, high = [-1, -np.inf, 0][:d], [1, 2, 3][:d]
    expected = theirs.integrate_box(low, high, rng=0)
    assert ours.integrate_box(low, high) == pytest.approx(expected, abs=1e-6 if d == 1 else 5e-5)


def test_integrals_of_products() -> None:
    ours, theirs = both(DATA, None, WEIGHTS, tolerance=0)
    our_other, their_other = both(normal_rows(50, 3).T, "silverman")
    normal = [0, 1, 1], np.diag([1.0, 2, 3])
    assert ours.integrate_gaussian(*normal) == pytest.approx(theirs.integrate_gaussian(*normal))
    assert ours.integrate_kde(our_other) == pytest.approx(theirs.integrate_kde(their_other))


@pytest.mark.parametrize("dimensions", [1, [2, 0], [-1], np.array([0, -2])])
def test_marginals(dimensions: Any) -> None:
    ours, theirs = (kde.marginal(dimensions) for kde in both(DATA, None, WEIGHTS, tolerance=0))
    assert_allclose(ours(ours.dataset), theirs(theirs.dataset))
    assert ours.factor == pytest.approx(theirs.factor)
    ours.set_bandwidth()
    assert_allclose(ours.covariance, theirs.covariance)


def test_draws_have_scipys_shape_and_distribution() -> None:
    ours, theirs = both(DATA, 1, WEIGHTS)
    assert ours.resample().shape == theirs.resample().shape
    draws = ours.resample(20_000, seed=1)
    assert_array_equal(draws, ours.resample(20_000, seed=1))
    assert stats.ks_2samp(draws.sum(axis=0), theirs.resample(20_000, 1).sum(axis=0)).pvalue > 0.01


def test_the_bandwidth_can_be_changed_or_overridden() -> None:
    ours, theirs = both(DATA)
    for kde in (ours, theirs):
        kde.set_bandwidth(kde.scotts_factor() / 3)
    with pytest.raises(ValueError, match="`bw_method` is 'narrow'"):
        ours.set_bandwidth("narrow")
    ours.set_bandwidth()
    assert_allclose(pickle.loads(pickle.dumps(ours))(DATA), theirs(DATA), rtol=1e-6)

    class Half(sdkde.gaussian_kde):
        def covariance_factor(self) -> float:
            return 0.5

    assert_allclose(Half(DATA).covariance, np.cov(DATA) / 4)


def test_it_can_use_the_librarys_defaults() -> None:
    kde = sdkde.gaussian_kde(DATA, "auto", score="auto")
    assert_array_equal(kde(DATA), sdkde.SDKDE(DATA.T).pdf(DATA.T))
    with pytest.raises(ValueError, match="needs one bandwidth"):
        kde.integrate_kde(kde)


def test_a_wrong_layout_is_refused() -> None:
    with pytest.raises(ValueError, match="put a point in each column"):
        sdkde.gaussian_kde(DATA.T)
    with pytest.raises(ValueError, match="put a point in each column"):
        sdkde.gaussian_kde(DATA)(DATA.T)
    with pytest.raises(ValueError, match="needs one dimension"):
        sdkde.gaussian_kde(DATA).integrate_box_1d(0, 1)
