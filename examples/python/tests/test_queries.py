"""Each query against a closed form or a plain sum."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import sdkde
from sdkde import KDE, SDKDE, Grid
from truth import mixture_log_pdf, mixture_score, normal_rows, two_groups

# One row gives a normal density.
MEAN = np.array([1.0, -2.0])
COVARIANCE = np.array([[4.0, 1.2], [1.2, 1.0]])
NORMAL = KDE([MEAN], bandwidth=COVARIANCE)
TRUE = stats.multivariate_normal(MEAN, COVARIANCE)


def test_the_density_and_its_gradient() -> None:
    x, points = normal_rows(50, 3), normal_rows(5, 3, seed=1)
    kde = KDE(x, bandwidth=0.7, tolerance=0)
    logs, scores = mixture_log_pdf(x, 0.49, points), mixture_score(x, 0.7, points)
    assert_allclose(kde.pdf(points), np.exp(logs))
    assert_allclose(kde.score(points), scores)
    assert kde.pdf_at(points[1]) == pytest.approx(np.exp(logs[1]))
    assert kde.log_pdf_at(points[1]) == pytest.approx(logs[1])
    assert_allclose(kde.score_at(points[1]), scores[1])


def test_a_grid_reshapes_as_meshgrid_does() -> None:
    grid = Grid([-3, -4], [5, 0], [9, 5])
    expected = TRUE.pdf(np.dstack(np.meshgrid(grid.axis(0), grid.axis(1))))
    assert_allclose(NORMAL.pdf(grid).reshape(grid.counts()[::-1]), expected, atol=1e-7)
    assert_allclose(NORMAL.log_pdf(grid), np.log(expected).ravel())


def test_the_estimates_own_grid_holds_its_mass() -> None:
    kde = SDKDE(two_groups(500, 2))
    grid = kde.grid(200)
    assert kde.pdf(grid).sum() * grid.spacing().prod() == pytest.approx(1, abs=0.003)


def test_moments_and_modes() -> None:
    x = normal_rows(30, 2)
    kde = KDE(x, bandwidth=COVARIANCE)
    assert_allclose(kde.mean(), x.mean(axis=0))
    assert_allclose(kde.covariance(), np.cov(x.T, ddof=0) + COVARIANCE)
    assert_allclose(KDE([0, 20, 20], bandwidth=1).modes(), [[20], [0]], atol=1e-4)


def test_leaving_one_out() -> None:
    x = normal_rows(20, 2)
    expected = [mixture_log_pdf(np.delete(x, i, axis=0), 0.25, x[[i]])[0] for i in range(20)]
    assert_allclose(KDE(x, bandwidth=0.5, tolerance=0).leave_one_out_log_pdf(), expected)


def test_draws_follow_the_density() -> None:
    draws = NORMAL.draw(20_000, seed=1)
    assert draws.shape == (20_000, 2)
    assert (
        stats.kstest(draws.sum(axis=1), stats.norm(-1, COVARIANCE.sum() ** 0.5).cdf).pvalue > 0.01
    )


def test_draws_follow_from_their_seed() -> None:
    assert_array_equal(NORMAL.draw(3, 2**64 - 1), NORMAL.draw(3, np.uint64(2**64 - 1)))
    assert not np.array_equal(NORMAL.draw(3), NORMAL.draw(3))
    for make in (np.random.default_rng, np.random.RandomState):
        generator = make(5)
        first = NORMAL.draw(3, generator)
        assert_array_equal(first, NORMAL.draw(3, make(5)))
        assert not np.array_equal(first, NORMAL.draw(3, generator))


def test_cdf_and_quantile_take_numbers_or_arrays() -> None:
    line, true = NORMAL.marginal(0), stats.norm(1, 2)
    assert_allclose(line.cdf([-np.inf, 0, 2]), true.cdf([-np.inf, 0, 2]), atol=1e-6)
    assert_allclose(line.quantile([0.1, 0.9]), true.ppf([0.1, 0.9]), atol=1e-5)
    assert isinstance(line.cdf(1), float)
    assert isinstance(line.quantile(np.float64(0.5)), float)


@given(st.integers(0, 2**32), st.floats(0.001, 0.999))
def test_quantile_inverts_cdf_under_the_defaults(seed: int, mass: float) -> None:
    kde = SDKDE(np.random.default_rng(seed).gamma(2, size=60))
    assert kde.cdf(kde.quantile(mass)) == pytest.approx(mass, abs=1e-6)


def test_marginals_and_conditionals() -> None:
    assert NORMAL.marginal([1, 0]).pdf_at([-1, 2]) == pytest.approx(TRUE.pdf([2, -1]))
    assert NORMAL.marginal(np.int64(1)).pdf_at(0) == pytest.approx(stats.norm(-2, 1).pdf(0))
    given_second = stats.norm(1 + 1.2 * 2, np.sqrt(4 - 1.2**2))
    assert NORMAL.conditional(1, 0).pdf_at(3) == pytest.approx(given_second.pdf(3))


def test_regions() -> None:
    # In 2-D, a normal's region of mass m ends where the density is 1 − m of its peak.
    level = 0.2 * TRUE.pdf(MEAN)
    assert NORMAL.level(0.8) == pytest.approx(level, rel=0.005)
    assert NORMAL.log_level(0.8) == pytest.approx(np.log(level), abs=0.005)
    (outline,) = NORMAL.contours(0.8)
    assert_allclose(TRUE.pdf(outline), level, rtol=0.005)
    z = stats.norm.ppf(0.95)
    assert_allclose(
        KDE([0, 20], bandwidth=1).intervals(0.9), [[-z, z], [20 - z, 20 + z]], atol=0.01
    )


def test_the_probability_of_a_box() -> None:
    quadrant = 0.25 + np.arcsin(0.6) / (2 * np.pi)  # Sheppard's formula, at the correlation 0.6
    assert NORMAL.probability(MEAN, [np.inf, np.inf]) == pytest.approx(quadrant, abs=1e-5)
    assert NORMAL.marginal(0).probability(1, 3) == pytest.approx(stats.norm.cdf(1) - 0.5, abs=1e-6)


def test_entropy_and_divergence() -> None:
    assert NORMAL.entropy() == pytest.approx(TRUE.entropy(), abs=0.003)
    flat = KDE([0], bandwidth=1, kernel="uniform")
    normal = KDE([0], bandwidth=1)
    # At equal variances, the divergence from a normal is the gap between the entropies.
    gap = stats.norm.entropy() - np.log(12) / 2
    assert sdkde.kl_divergence(flat, normal) == pytest.approx(gap, abs=0.003)
    assert sdkde.kl_divergence(normal, flat) == np.inf


def test_clusters() -> None:
    x = two_groups(1000, 2)
    is_moved = x[:, 0] > 5
    clusters = SDKDE(x).clusters()
    assert len(clusters) == clusters.size() == 2
    assert_allclose(clusters.modes(), [[0, 0], [10, 10]], atol=0.3)
    assert_allclose(clusters.masses(), [1 - is_moved.mean(), is_moved.mean()], atol=0.01)
    assert_array_equal(clusters.label(x), is_moved)


def test_a_confidence_band_holds_the_truth_and_widens_with_its_confidence() -> None:
    kde, points = SDKDE(normal_rows(1000, 1)), np.linspace(-2, 2, 9)
    lower, upper = kde.confidence_band(points, 0.999).T
    assert np.all((lower < stats.norm.pdf(points)) & (stats.norm.pdf(points) < upper))
    assert np.all(np.diff(kde.confidence_band(points)).ravel() < upper - lower)
    assert np.all(upper - lower < 0.15)


def test_a_refit_keeps_the_kernel_rule_and_support() -> None:
    axis = sdkde.Axis.at_least(0)
    x, weights = np.abs(normal_rows(50, 1, seed=1)), np.arange(1.0, 51)
    first = KDE([1, 2, 4], support=axis, kernel="biweight", bandwidth="scott")
    fresh = KDE(x, weights, support=axis, kernel="biweight", bandwidth="scott")
    later = first.refit(x, weights)
    assert type(later) is KDE
    assert_array_equal(later.pdf(x), fresh.pdf(x))


def test_each_refit_starts_from_the_earlier_choices() -> None:
    kde = SDKDE(two_groups(1000, 2))
    for seed in (1, 2):
        x = two_groups(1000, 2, seed) + seed / 2
        kde = kde.refit(x)
        assert any("keeps the choices" in note.message for note in kde.diagnostics())
        assert_allclose(kde.mean(), x.mean(axis=0), atol=0.05)
