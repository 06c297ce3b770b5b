"""The forms that input may take, and what bad input raises."""

import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import sdkde
from sdkde import KDE, SDKDE, Axis
from truth import Floats, correlated_rows, mixture_log_pdf

WHOLE = np.random.default_rng(0).integers(0, 100, (600, 3)).astype(float)
FRAME = pd.DataFrame(correlated_rows(200, 3), columns=["a", "b", "c"])
PLANE = KDE(WHOLE[:, :2], bandwidth=5)


def unaligned(x: Floats) -> Floats:
    records = np.zeros(x.shape, dtype=[("flag", "i1"), ("value", "f8")])
    records["value"] = x
    return records["value"]


def read_only(x: Floats) -> Floats:
    return np.frombuffer(x.tobytes()).reshape(x.shape)


FORMS: dict[str, Callable[[Floats], Any]] = {
    "row-major": np.ascontiguousarray,
    "column-major": np.asfortranarray,
    "float32": lambda x: x.astype(np.float32),
    "long double": lambda x: x.astype(np.longdouble),
    "int64": lambda x: x.astype(np.int64),
    "uint8": lambda x: x.astype(np.uint8),
    "big-endian": lambda x: x.astype(">f8"),
    "objects": lambda x: x.astype(object),
    "unaligned": unaligned,
    "read-only": read_only,
    "masked": np.ma.masked_invalid,
    "list": lambda x: x.tolist(),
    "pandas": lambda x: pd.DataFrame(x) if x.ndim == 2 else pd.Series(x),
    "nullable": lambda x: (pd.DataFrame(x) if x.ndim == 2 else pd.Series(x)).astype("Int64"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_values(name: str) -> None:
    form, weights = FORMS[name], WHOLE[:, 0] + 1
    kde = KDE(form(WHOLE), form(weights), bandwidth=form(np.array([4.0, 5, 6])), tolerance=0)
    expected = mixture_log_pdf(WHOLE, [16, 25, 36], WHOLE[:5], weights)
    assert_allclose(kde.log_pdf(form(WHOLE[:5])), expected)
    assert kde.log_pdf_at(form(WHOLE[0])) == pytest.approx(expected[0])
    assert_array_equal(KDE(form(weights), bandwidth=1).shifted_samples(), weights[:, None])


@given(st.slices(600), st.slices(3), st.sampled_from(["C", "F"]))
def test_any_view_is_read_in_its_own_order(rows: slice, columns: slice, order: Any) -> None:
    view = np.array(WHOLE, order=order)[rows, columns]
    if view.size == 0:
        with pytest.raises(ValueError, match="needs a row for each point"):
            KDE(view, bandwidth=1)
    else:
        kde = KDE(view, bandwidth=1)
        assert_array_equal(kde.shifted_samples(), view)
        assert_array_equal(kde.pdf(view), kde.pdf(view.tolist()))


def test_broadcast_and_empty_queries() -> None:
    assert_allclose(
        PLANE.pdf(np.broadcast_to([3.0, 4.0], (4, 2))), [PLANE.pdf_at([3, 4])] * 4, 1e-6
    )
    assert PLANE.pdf(np.empty((0, 2))).shape == (0,)
    assert PLANE.marginal(0).pdf([]).shape == (0,)
    assert PLANE.draw(0).shape == (0, 2)


def test_an_estimate_shares_no_memory() -> None:
    x = WHOLE[:, :2].copy(order="F")
    kde = KDE(x, bandwidth=5)
    x[:] = 0
    kde.shifted_samples()[:] = 0
    kde.parts()[0].centres[:] = 0
    assert_array_equal(kde.pdf(WHOLE[:, :2]), PLANE.pdf(WHOLE[:, :2]))


def test_a_frames_columns_are_matched_by_name() -> None:
    kde = SDKDE(FRAME)
    shuffled = FRAME.assign(label="text")[["c", "label", "a", "b"]]
    assert kde.names() == ("a", "b", "c")
    assert_array_equal(kde.pdf(shuffled), kde.pdf(FRAME.to_numpy()))
    assert kde.pdf_at(shuffled.iloc[4]) == kde.pdf_at(FRAME.to_numpy()[4])
    assert_array_equal(kde.refit(shuffled).mean(), kde.refit(FRAME.to_numpy()).mean())
    assert_array_equal(kde.clusters().label(shuffled), np.zeros(200))
    with pytest.raises(ValueError, match=r"the columns \['b'\] are missing"):
        kde.pdf(FRAME.rename(columns={"b": "z"}))


def test_an_axis_may_be_given_by_name() -> None:
    kde = KDE(FRAME, support={"b": Axis.at_most(50)}, bandwidth="scott")
    assert kde.support("b") == kde.support(1) == Axis.at_most(50)
    assert_array_equal(kde.marginal(["c", "a"]).mean(), kde.marginal([2, 0]).mean())
    assert kde.marginal(["c", "a"]).names() == ("c", "a")
    assert kde.conditional("b", 1).names() == ("a", "c")
    assert repr(kde) == "<KDE of a, b, c: 200 rows, gaussian kernel>"


def test_a_divergence_matches_axes_by_name() -> None:
    p, q = (KDE(frame, bandwidth=1) for frame in (FRAME, FRAME[["c", "a", "b"]]))
    assert sdkde.kl_divergence(p, q) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    "x",
    [
        [[1, 2], [3, 4], [5, np.nan]],
        [[1, 2], [3, 4], [5, None]],
        np.ma.masked_equal([[1, 2], [3, 4], [5, 6]], 6),
        pd.DataFrame({"a": [1.0, 3, 5], "b": pd.array([2, 4, None], dtype="Int64")}),
    ],
)
def test_a_missing_value_is_refused_with_its_place(x: Any) -> None:
    with pytest.raises(ValueError, match="sdkde: `sample` has nan at row 2, column 1") as caught:
        SDKDE(x)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, sdkde.InvalidInput)
    assert (error.row, error.column) == (2, 1)


REFUSALS: dict[str, Callable[[], object]] = {
    "`sample` is 0 x 1": lambda: SDKDE([]),
    "`sample` has the shape": lambda: SDKDE(np.ones((2, 2, 2))),
    "real numbers .*complex": lambda: SDKDE([1j, 2]),
    "real numbers .*datetime": lambda: SDKDE(np.array([1, 2], dtype="datetime64[D]")),
    "real numbers .*convert string": lambda: SDKDE(FRAME.assign(label="text")),
    "real numbers .*inhomogeneous": lambda: SDKDE([[1, 2], [3]]),
    "has the one value 1": lambda: SDKDE([1, 1, 1]),
    "`weights` has 2 values for 3 rows": lambda: SDKDE([1, 2, 3], [1, 1]),
    "`weights` has -1 at row 1": lambda: SDKDE([1, 2, 3], [1, -1, 1]),
    "`weights` has the shape": lambda: SDKDE([1, 2, 3, 4], np.ones((2, 2))),
    "not both": lambda: SDKDE([1, 2], [1, 1], log_weights=[0, 0]),
    "`kernel` is 'tophat'; pass one of 'gaussian'": lambda: SDKDE([1, 2], kernel="tophat"),
    "`bandwidth` is 'wide'": lambda: SDKDE([1, 2], bandwidth="wide"),
    "`bandwidth` has the shape": lambda: SDKDE([1, 2], bandwidth=np.ones((1, 1, 1))),
    "the bandwidth is -1": lambda: SDKDE([1, 2], bandwidth=-1),
    "not positive definite": lambda: SDKDE(WHOLE[:, :2], bandwidth=[[1, 2], [2, 1]]),
    "`criterion` is 'aic'": lambda: KDE([1, 2], bandwidth=sdkde.CrossValidation("aic")),  # type: ignore[arg-type]
    "`score` is 'best'": lambda: SDKDE([1, 2], score="best"),
    "`tolerance` is 2": lambda: SDKDE([1, 2], tolerance=2),
    "`threads` is -1": lambda: SDKDE([1, 2], threads=-1),
    "outside the bounds": lambda: SDKDE([1, 2], support=Axis.bounded(0, 1)),
    "`support` has 2 axes for 1": lambda: SDKDE([1, 2], support=[Axis.real()] * 2),
    "`support` has column 1": lambda: SDKDE([1, 2], support={1: Axis.real()}),
    "such as Axis.bounded": lambda: SDKDE([1, 2], support=[(0, 3)]),  # type: ignore[list-item]
    "its ends must rise": lambda: Axis.bounded(1, 0),
    "the dimension is 2; for one point use pdf_at": lambda: PLANE.pdf([1, 2]),
    "`point` is 3 x 1": lambda: PLANE.pdf_at([1, 2, 3]),
    "needs one dimension": lambda: PLANE.cdf(1),
    "`axis` is 2": lambda: PLANE.support(2),
    "no column is named 'a'": lambda: PLANE.marginal("a"),
    "`mass` is 95": lambda: PLANE.level(95),
    "`seed` is -1": lambda: PLANE.draw(1, -1),
    "marginal needs the Gaussian": lambda: KDE(WHOLE, kernel="cosine", bandwidth=1).marginal(0),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_bad_input_is_a_value_error(message: str) -> None:
    with pytest.raises(ValueError, match=f"^sdkde: .*{message}"):
        REFUSALS[message]()
