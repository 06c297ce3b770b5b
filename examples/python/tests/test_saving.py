"""Files, pickles, copies and reprs."""

import copy
import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import sdkde
from sdkde import KDE, SDKDE, Axis, Grid
from truth import two_groups

X = two_groups(300, 2)


def test_a_file_gives_back_the_same_values(tmp_path: Path) -> None:
    kde, stream, path = SDKDE(X), io.BytesIO(), tmp_path / "groups.sdkde"
    kde.save(path)
    kde.save(stream)
    stream.seek(0)
    for file in (path, str(path), stream):
        assert_array_equal(sdkde.load(file).log_pdf(X), kde.log_pdf(X))


def test_a_file_from_cpp_is_read_and_written_alike() -> None:
    path = Path(__file__).parents[3] / "tests" / "version_2.sdkde"
    stream = io.BytesIO()
    sdkde.load(path).save(stream)
    assert stream.getvalue() == path.read_bytes()


def test_a_file_needs_its_kernel_and_all_its_bytes() -> None:
    kde, stream = KDE(X, kernel="biweight", bandwidth=1), io.BytesIO()
    kde.save(stream)
    saved = stream.getvalue()
    assert_array_equal(sdkde.load(io.BytesIO(saved), kernel="biweight").pdf(X), kde.pdf(X))
    with pytest.raises(ValueError, match="another kernel"):
        sdkde.load(io.BytesIO(saved))
    with pytest.raises(sdkde.InvalidInput):
        sdkde.load(io.BytesIO(saved[:-9]), kernel="biweight")


def test_a_pickle_holds_the_file_and_the_names_but_no_function() -> None:
    frame = pd.DataFrame(X, columns=["u", "v"])
    kde, stream = SDKDE(frame, score=lambda x: -x, progress=lambda *_: True), io.BytesIO()
    kde.save(stream)
    pickled = pickle.dumps(kde)
    restored = pickle.loads(pickled)
    assert stream.getvalue() in pickled
    assert type(restored) is SDKDE
    assert_array_equal(restored.pdf(frame[["v", "u"]]), kde.pdf(X))
    assert pickle.loads(pickle.dumps(kde.marginal("v"))).cdf(1) == kde.marginal("v").cdf(1)
    with pytest.raises(ValueError, match="refit"):
        restored.refit(X)


def test_a_copy_can_still_refit() -> None:
    kde = KDE(X, bandwidth="scott")
    for copied in (copy.copy(kde), copy.deepcopy(kde)):
        assert_array_equal(copied.refit(X).pdf(X), kde.pdf(X))


@pytest.mark.parametrize(
    "text",
    [
        "Axis.real()",
        "Axis.at_least(1.0)",
        "Axis.at_most(1.0)",
        "Axis.bounded(0.1, 2.0)",
        "Axis.periodic(0.0, 360.0)",
        "Axis.log(1.0)",
        "Axis.logit(0.0, 1.0)",
        "Axis.integer(0.0, inf)",
        "Axis.categorical(3)",
        "Axis.real().with_point_mass(-1.0)",
        "Axis.log(0.0).with_point_mass(0.0)",
    ],
)
def test_an_axis_is_a_value(text: str) -> None:
    axis = eval(text, {"Axis": Axis, "inf": np.inf})
    assert repr(axis) == text
    assert {axis, copy.deepcopy(axis), pickle.loads(pickle.dumps(axis))} == {axis}
    assert axis not in (Axis.bounded(5, 6), text)


def test_grids_and_bandwidths_pickle() -> None:
    assert repr(pickle.loads(pickle.dumps(Grid(0, 1, 5)))) == "Grid([0.0], [1.0], [5])"
    assert repr(Grid(np.zeros(2), (1, 2), 3)) == "Grid([0.0, 0.0], [1.0, 2.0], [3, 3])"
    bandwidth = KDE(X, bandwidth="scott").bandwidth()
    assert_array_equal(pickle.loads(pickle.dumps(bandwidth)).matrix(), bandwidth.matrix())
