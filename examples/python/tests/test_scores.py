"""Each row moves by H s / 2, where s is the score that was asked for."""

import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sdkde
from sdkde import SDKDE, DenoiserScore
from truth import Floats, mixture_log_pdf, mixture_score, normal_rows

X = normal_rows(80, 2)
H = 0.5


def scores_used(kde: SDKDE, x: Floats = X) -> Floats:
    return (kde.shifted_samples() - x) * 2 / H**2


@pytest.mark.parametrize("score", [None, "none"])
def test_no_score_moves_nothing(score: str | None) -> None:
    assert_array_equal(SDKDE(X, bandwidth=H, score=score).shifted_samples(), X)


def test_a_function_shifts_the_kernels() -> None:
    covariance = np.array([[0.3, 0.1], [0.1, 0.2]])
    kde = SDKDE(X, bandwidth=covariance, score=lambda x: -x * [1, 2], tolerance=0)
    centres = X - X * [1, 2] @ covariance / 2
    assert_allclose(kde.log_pdf(X), mixture_log_pdf(centres, covariance, X))


def test_a_function_may_overwrite_its_points_and_give_any_array() -> None:
    def negate(points: Floats) -> list[list[float]]:
        points *= -1
        return points.tolist()

    assert_allclose(scores_used(SDKDE(X, bandwidth=H, score=negate)), -X)
    flat = SDKDE(X[:, 0], bandwidth=H, score=lambda x: -x[:, 0].astype(np.float32))
    assert_allclose(scores_used(flat, X[:, :1]), -X[:, :1], rtol=1e-6)


def test_the_empirical_score_is_that_of_a_pilot_estimate() -> None:
    plain = SDKDE(X, bandwidth=H, score="empirical", tolerance=0)
    wide = SDKDE(X, bandwidth=H, score=sdkde.EmpiricalScore(pilot=2), tolerance=0)
    assert_allclose(scores_used(plain), mixture_score(X, H, X))
    assert_allclose(scores_used(wide), mixture_score(X, 2 * H, X))


def test_the_iterated_score_is_that_of_the_previous_estimate() -> None:
    first = mixture_score(X, H, X)
    second = mixture_score(X + H**2 * first / 2, H, X)
    once = SDKDE(X, bandwidth=H, score=sdkde.IteratedScore(1), tolerance=0)
    assert_allclose(scores_used(once), first)
    assert_allclose(scores_used(SDKDE(X, bandwidth=H, score="iterated", tolerance=0)), second)


@pytest.mark.parametrize("score", ["auto", "mixture", "matching", sdkde.ScoreMatching(centres=8)])
def test_learned_scores_find_a_normal_samples(score: str | sdkde.ScoreMatching) -> None:
    x = normal_rows(5000, 3)
    used = scores_used(SDKDE(x, bandwidth=H, score=score), x)
    # Above 2-D the default just undoes the blur, which scales a standard normal by √(1 − h²).
    slope = 2 * (np.sqrt(1 - H**2) - 1) / H**2 if score == "auto" else -1
    assert np.sqrt(np.mean((used - slope * x) ** 2)) < 0.1


def test_a_denoiser_gives_tweedies_score() -> None:
    # Under noise of deviation 2, a standard normal has the variance 5 and the score −x / 5.
    denoiser = DenoiserScore(lambda x: x / 5, noise=2)
    predictor = DenoiserScore.from_noise_predictor(lambda x: 2 * x / 5, noise=[2, 2])
    assert_allclose(scores_used(SDKDE(X, bandwidth=H, score=denoiser)), -X / 5)
    assert_allclose(scores_used(SDKDE(X, bandwidth=H, score=predictor)), -X / 5)


def test_a_pytorch_module_is_a_score() -> None:
    torch = pytest.importorskip("torch")
    model = torch.nn.Linear(2, 2)
    weight, bias = (parameter.detach().numpy() for parameter in model.parameters())
    for score in (model, lambda x: model(torch.from_numpy(x).float())):
        used = scores_used(SDKDE(X, bandwidth=H, score=score))
        assert_allclose(used, X @ weight.T + bias, atol=1e-6)


@pytest.mark.parametrize("bandwidth", ["auto", "cross_validation", H])
def test_an_exception_passes_through_intact(bandwidth: str | float) -> None:
    mistake = ZeroDivisionError("mine")

    def failing(points: Floats) -> Floats:
        raise mistake

    with pytest.raises(ZeroDivisionError) as caught:
        SDKDE(normal_rows(3000, 2), bandwidth=bandwidth, score=failing, threads=2)
    assert caught.value is mistake
    assert caught.traceback[-1].name == "failing"


def test_a_wrong_answer_is_refused() -> None:
    with pytest.raises(ValueError, match="the score gave 80 x 1 values for 80 x 2 points"):
        SDKDE(X, bandwidth=H, score=lambda x: x[:, 0])
    with pytest.raises(ValueError, match="the score has nan at row 0, column 0"):
        SDKDE(X, bandwidth=H, score=lambda x: x * np.nan)


def test_a_refit_keeps_the_function_alive() -> None:
    later = SDKDE(X, bandwidth=H, score=lambda x: -x).refit(X + 1)
    gc.collect()
    assert_allclose(scores_used(later.refit(X)), -X)


def test_a_cycle_through_the_function_is_collected() -> None:
    class Model:
        def __init__(self) -> None:
            self.kde = SDKDE(X, bandwidth=H, score=self.score)

        def score(self, points: Floats) -> Floats:
            return -points

    model = weakref.ref(Model())
    gc.collect()
    assert model() is None
