"""Each argument of SDKDE reaches the library and means what it says."""

import pickle
from collections.abc import Callable

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

import sdkde
from sdkde import KDE, SDKDE, Axis
from truth import Floats, correlated_rows, mixture_log_pdf, normal_rows


@given(st.integers(1, 60), st.integers(1, 5), st.booleans(), st.integers(0, 2**32))
def test_a_plain_estimate_is_the_sum_of_its_kernels(
    n: int, d: int, is_weighted: bool, seed: int
) -> None:
    rng = np.random.default_rng(seed)
    x, points, root = rng.normal(size=(n, d)), rng.normal(0, 3, (7, d)), rng.normal(size=(d, d))
    covariance = root @ root.T + 0.1 * np.eye(d)
    weights = rng.exponential(size=n) if is_weighted else None
    kde = KDE(x, weights, bandwidth=covariance, tolerance=0)
    assert_allclose(kde.log_pdf(points), mixture_log_pdf(x, covariance, points, weights), atol=1e-9)


def test_the_defaults_beat_scipy_on_a_skewed_density() -> None:
    x = np.exp(normal_rows(2000, 1)[:, 0])
    points = np.linspace(0.01, 10, 1000)
    true = stats.lognorm(1).pdf(points)
    error = np.mean((SDKDE(x).pdf(points) - true) ** 2)
    assert error < np.mean((stats.gaussian_kde(x)(points) - true) ** 2) / 5


@pytest.mark.parametrize(
    ("kernel", "shape", "radius"),
    [
        ("gaussian", lambda r: np.exp(-r * r / 2), np.inf),
        ("exponential", lambda r: np.exp(-r), np.inf),
        ("uniform", lambda r: 1 + 0 * r, 1),
        ("triangular", lambda r: 1 - r, 1),
        ("epanechnikov", lambda r: 1 - r**2, 1),
        ("biweight", lambda r: (1 - r**2) ** 2, 1),
        ("triweight", lambda r: (1 - r**2) ** 3, 1),
        ("tricube", lambda r: (1 - r**3) ** 3, 1),
        ("cosine", lambda r: np.cos(np.pi * r / 2), 1),
    ],
)
def test_each_kernel_has_its_shape_at_unit_variance(
    kernel: str, shape: Callable[[Floats], Floats], radius: float
) -> None:
    half_mass = integrate.quad(shape, 0, radius)[0]
    deviation = np.sqrt(integrate.quad(lambda r: r * r * shape(r), 0, radius)[0] / half_mass)
    points = np.linspace(0, 4, 9)
    r = points * deviation
    expected = np.where(r < radius - 1e-9, shape(r), 0) * deviation / (2 * half_mass)
    kde = KDE([0.0], kernel=kernel, bandwidth=1, tolerance=0)
    assert_allclose(kde.pdf(points), expected, atol=1e-9)
    assert_array_equal(pickle.loads(pickle.dumps(kde)).pdf(points), kde.pdf(points))


@pytest.mark.parametrize(
    ("bandwidth", "matrix"),
    [
        (2, [[4, 0], [0, 4]]),
        (np.float32(0.5), [[0.25, 0], [0, 0.25]]),
        ([1, 3], [[1, 0], [0, 9]]),
        ([[2, 1], [1, 3]], [[2, 1], [1, 3]]),
        ([3], [[9]]),
        ([[3]], [[3]]),
    ],
)
def test_numbers_are_deviations_and_a_matrix_is_a_covariance(
    bandwidth: Floats, matrix: Floats
) -> None:
    x = normal_rows(10, len(matrix))
    found = KDE(x, bandwidth=bandwidth).bandwidth()
    assert_allclose(found.matrix(), matrix)
    assert_allclose(found.factor(), np.linalg.cholesky(matrix))
    assert_allclose(found.widths(), np.sqrt(np.diag(matrix)))
    assert_allclose(found.conditional_widths(), np.diag(np.linalg.inv(matrix)) ** -0.5)
    assert_allclose(KDE(x, bandwidth=found.scaled(2)).bandwidth().matrix(), np.multiply(matrix, 4))


def test_rules_of_thumb_follow_their_formulas() -> None:
    x = np.exp(normal_rows(300, 1)[:, 0])
    deviation = x.std(ddof=1)
    robust = min(deviation, stats.iqr(x) / 1.34)
    widths: dict[str | sdkde.Scott | sdkde.Silverman | sdkde.RateOptimal, float] = {
        "scott": deviation * 300**-0.2,
        sdkde.Scott(adjust=2): 2 * deviation * 300**-0.2,
        sdkde.Scott(factor=0.3): 0.3 * deviation,
        "silverman": 0.9 * robust * 300**-0.2,
        sdkde.Silverman(adjust=2): 1.8 * robust * 300**-0.2,
        "rate_optimal": 0.4 * robust * 300 ** (-1 / 9),
        sdkde.RateOptimal(c=1): robust * 300 ** (-1 / 9),
    }
    for rule, width in widths.items():
        assert KDE(x, bandwidth=rule).bandwidth().widths() == pytest.approx([width]), rule


def test_sheather_jones_nears_the_best_width_for_a_normal() -> None:
    width = KDE(normal_rows(50_000, 1), bandwidth="sheather_jones").bandwidth().widths()[0]
    assert width == pytest.approx((4 / 3 / 50_000) ** 0.2, rel=0.05)


def test_cross_validation_finds_the_best_width_by_each_criterion() -> None:
    x = np.random.default_rng(1).standard_t(6, 300)
    widths = np.geomspace(0.1, 1.5, 100)
    gaps = x[:, None] - x

    def left_out(h: float) -> Floats:
        return stats.norm.pdf(gaps, scale=h).mean(axis=1, where=~np.eye(300, dtype=bool))

    squares = [
        stats.norm.pdf(gaps, scale=h * 2**0.5).mean() - 2 * left_out(h).mean() for h in widths
    ]
    losses = [-np.log(left_out(h)).mean() for h in widths]
    by_squares = KDE(x, bandwidth="cross_validation").bandwidth().widths()[0]
    by_likelihood = KDE(x, bandwidth=sdkde.CrossValidation("likelihood")).bandwidth().widths()[0]
    assert by_squares == pytest.approx(widths[np.argmin(squares)], rel=0.06)
    assert by_likelihood == pytest.approx(widths[np.argmin(losses)], rel=0.06)


def test_weights_may_be_logarithms_of_any_size() -> None:
    x = correlated_rows(50, 2)
    weights = np.arange(1.0, 51)
    kde = KDE(x, log_weights=np.log(weights) - 5000, bandwidth=0.5)
    assert_allclose(kde.weights(), weights / weights.sum())
    assert kde.effective_size() == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    assert (kde.size(), kde.dimension()) == (50, 2)


def test_a_stated_effective_size_widens_the_rule() -> None:
    x = normal_rows(1000, 1)
    kde = KDE(x, effective_size=32, bandwidth="scott")
    assert kde.effective_size() == 32
    assert kde.bandwidth().widths() == pytest.approx([x.std(ddof=1) / 2])


def test_a_bound_is_a_mirror() -> None:
    x, points = np.abs(normal_rows(40, 1)), np.linspace(0, 3, 7)[:, None]
    kde = KDE(x, support=Axis.at_least(0), bandwidth=0.4, tolerance=0)
    mirrored = np.log(2) + mixture_log_pdf(np.vstack([x, -x]), 0.16, points)
    assert_allclose(kde.log_pdf(points), mirrored)
    assert kde.pdf_at(-0.1) == 0


def test_a_support_may_be_a_list_a_dict_or_one_axis() -> None:
    x = np.random.default_rng(0).random((30, 2))
    unit, circle = Axis.bounded(0, 1), Axis.periodic(0, 1)

    def axes_of(kde: sdkde.Density) -> list[Axis]:
        return [kde.support(0), kde.support(1)]

    assert axes_of(SDKDE(x, support=[unit, circle])) == [unit, circle]
    assert axes_of(SDKDE(x, support={1: circle})) == [Axis.real(), circle]
    assert axes_of(SDKDE(x, support=unit)) == [unit, unit]


def test_discrete_axes_give_probabilities() -> None:
    rng = np.random.default_rng(0)
    plan = rng.random(3000) < 0.3
    spending = np.where(rng.random(3000) < 0.4, 0, rng.gamma(3, size=3000))
    rows = np.column_stack([plan, rng.poisson(2, 3000), rng.normal(2 * plan), spending])
    axes = [Axis.categorical(2), Axis.integer(0), Axis.real(), Axis.at_least(0).with_point_mass(0)]
    table = SDKDE(rows, support=axes)

    assert table.marginal(0).pdf_at(1) == pytest.approx(plan.mean(), abs=0.002)
    assert_allclose(table.marginal(1).pdf(range(6)), stats.poisson(2).pmf(range(6)), atol=0.02)
    assert table.marginal(1).pdf_at(0.5) == 0
    assert table.marginal(3).pdf_at(0) == pytest.approx(np.mean(spending == 0), abs=0.002)
    # Halfway between the two plans' means, the odds are the prior's.
    assert table.marginal([0, 2]).conditional(1, 1).pdf_at(1) == pytest.approx(0.3, abs=0.05)
    assert set(table.draw(500, 1)[:, 0]) == {0, 1}
    assert_array_equal(pickle.loads(pickle.dumps(table)).pdf(rows[:9]), table.pdf(rows[:9]))


def test_parts_and_transforms_rebuild_the_estimate() -> None:
    kde = SDKDE(np.exp(normal_rows(500, 1)), support=Axis.log(), tolerance=0)
    transform = kde.transform(0)
    y = transform(1.5)
    total = sum(
        part.weights() @ stats.norm.pdf(y, part.centres[:, 0], part.bandwidth.widths()[0])
        for part in kde.parts()
    )
    assert kde.pdf_at(1.5) == pytest.approx(total * transform.slope(1.5))
    assert transform.inverse(y) == pytest.approx(1.5)
    assert (transform.domain(), transform.range()) == (Axis.log(), Axis.real())
    assert sum(part.share for part in kde.parts()) == pytest.approx(1)
    assert_array_equal(KDE([3, 1, 2], bandwidth=1).parts()[0].rows(), [0, 1, 2])


def test_diagnostics_name_the_rounded_column() -> None:
    x = normal_rows(2000, 2)
    x[:, 1] = np.round(2 * x[:, 1])
    (note,) = (note for note in SDKDE(x).diagnostics() if note.kind == "rounded_values")
    assert note.column == 1
    assert repr(note) == f"<Diagnostic rounded_values: {note.message}>"
