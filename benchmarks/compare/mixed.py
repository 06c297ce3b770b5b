"""Checks the draws that mixed.cpp made, and gives statsmodels the same tables."""

import argparse
import time
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.stats import norm

from arrays import Array, load
from markdown_table import show
from peer import Peer, installed

FOLDS = 5  # as in mixed.cpp
BUDGET = 2  # seconds of runs, of which the fastest counts; as in mixed.cpp
CONTINUOUS, INTEGER, CATEGORICAL = range(3)  # as in mixed/export.R
LEAST_ROWS = 5  # that must have a value for its share to be checked


@dataclass(frozen=True)
class Column:
    name: str
    kind: int
    lower: float
    mass: float  # NaN if it has none


def features(columns: list[Column], rows: Array, x: Array) -> dict[tuple[int, str], Array]:
    """By column and name: x's numbers, NaN at a point mass, and indicators of the rows' values."""
    found = {}
    for j, column in enumerate(columns):
        if column.kind != CATEGORICAL:
            found[j, column.name] = np.where(x[:, j] == column.mass, np.nan, x[:, j])
        for value, count in zip(*np.unique(rows[:, j], return_counts=True), strict=True):
            if count >= LEAST_ROWS and (column.kind != CONTINUOUS or value == column.mass):
                found[j, f"{column.name}={value:g}"] = (x[:, j] == value).astype(float)
    return found


def mean_gap(rows: Array, draws: Array) -> float:
    rows, draws = rows[~np.isnan(rows)], draws[~np.isnan(draws)]
    return float(abs(draws.mean() - rows.mean()) / rows.std() * np.sqrt(len(rows)))


def correlation_gap(rows: Array, draws: Array) -> float:
    """Of two columns. The standard error comes from the influence function, so assumes no shape."""
    rows, draws = (x[~np.isnan(x).any(axis=1)] for x in (rows, draws))
    u, v = ((rows - rows.mean(axis=0)) / rows.std(axis=0)).T
    r = (u * v).mean()
    error = (u * v - r * (u * u + v * v) / 2).std() / np.sqrt(len(rows))
    return float(abs(np.asarray(np.corrcoef(draws.T))[0, 1] - r) / error)


def worst_gaps(columns: list[Column], rows: Array, draws: Array) -> dict[str, str]:
    real, drawn = features(columns, rows, rows), features(columns, rows, draws)
    gaps: dict[str, list[tuple[float, str]]] = {"shares": [], "means": [], "correlations": []}
    for key in real:
        gaps["shares" if "=" in key[1] else "means"].append(
            (mean_gap(real[key], drawn[key]), key[1])
        )
    # A count enters the correlations as a number, and not by its values.
    keys = [key for key in real if columns[key[0]].kind != INTEGER or "=" not in key[1]]
    for a, b in combinations(keys, 2):
        if a[0] != b[0]:
            gap = correlation_gap(*(np.column_stack([x[a], x[b]]) for x in (real, drawn)))
            gaps["correlations"].append((gap, f"{a[1]}, {b[1]}"))
    return {kind: "{:.2f} ({})".format(*max(found)) for kind, found in gaps.items()}


def nearness(rows: Array, stand_ins: Array) -> dict[str, str]:
    """How near draws come to the fitted rows, beside how near held-out rows come."""
    fold = np.arange(len(rows)) % FOLDS
    unit = rows.std(axis=0)
    trees = [KDTree(rows[fold != k] / unit) for k in range(FOLDS)]
    drawn, real = (
        np.hstack([tree.query(x[fold == k] / unit)[0] for k, tree in enumerate(trees)])
        for x in (stand_ins, rows)
    )
    return {
        "draws that equal a row": f"{np.mean(drawn == 0):.1%}",
        "new rows that do": f"{np.mean(real == 0):.1%}",
        "distance ratio": f"{np.median(drawn[drawn > 0]) / np.median(real[real > 0]):.2f}×",
    }


def mass_on_axes(columns: list[Column], x: Array, widths: Array) -> float:
    """How much of statsmodels' estimate lies above the lower bounds, of which it knows nothing."""
    inside = np.ones(len(x))
    for column, values, h in zip(columns, x.T, widths, strict=True):
        if column.kind == CONTINUOUS:
            inside *= norm.cdf((values - column.lower) / h)
        elif column.kind == INTEGER:
            inside *= 1 - h ** (values - column.lower + 1) / 2
    return float(inside.mean())


def statsmodels_kde(rule: str, columns: list[Column], rows: Array) -> tuple[float, float]:
    """The held-out log-likelihood, and the seconds of one fit and query on all the rows."""
    from statsmodels.nonparametric.kernel_density import KDEMultivariate

    at_mass = rows == [column.mass for column in columns]
    log_pdf = np.empty(len(rows))
    seconds = 0.0
    for pattern in np.unique(at_mass, axis=0):
        members = np.flatnonzero((at_mass == pattern).all(axis=1))
        kept = [column for column, is_fixed in zip(columns, pattern, strict=True) if not is_fixed]
        kinds = "".join("cou"[column.kind] for column in kept)
        x = rows[members][:, ~pattern]
        runs: list[float] = []
        while sum(runs) < BUDGET:
            start = time.perf_counter()
            with np.errstate(all="ignore"):  # its search tries negative bandwidths
                whole = KDEMultivariate(x, kinds, rule)
            whole.pdf(x)
            runs.append(time.perf_counter() - start)
        seconds += min(runs)
        for k in range(FOLDS):
            held = members % FOLDS == k
            share = np.sum(~held) / np.sum(np.arange(len(rows)) % FOLDS != k)
            pdf = KDEMultivariate(x[~held], kinds, whole.bw).pdf(x[held])
            pdf *= share / mass_on_axes(kept, x[~held], whole.bw)
            log_pdf[members[held]] = np.log(np.maximum(pdf, 1e-300))
    return float(np.fmax(log_pdf, np.median(log_pdf) - (20 + len(columns))).mean()), seconds


PEERS = [Peer(rule, "statsmodels", statsmodels_kde) for rule in ("normal_reference", "cv_ml")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    results = parser.parse_args().results

    tables = pd.read_csv(results / "tables.tsv", sep="\t", index_col="table")
    cases = tables.join(pd.read_csv(results / "cases.csv", index_col="table"))
    peers = installed(PEERS)
    gaps, copies, likelihoods = [], [], []
    for name, case in cases.iterrows():
        rows, draws, stand_ins = (
            load(results / name, array, case.d) for array in ("rows", "draws", "stand_ins")
        )
        columns = [
            Column(label, int(kind), lower, mass)
            for label, (kind, lower, _, mass) in zip(
                case.names.split(", "), load(results / name, "axes", 4), strict=True
            )
        ]
        gaps.append({"n": case.n, "d": case.d} | worst_gaps(columns, rows, draws))
        copies.append(nearness(rows, stand_ins))
        likelihoods.append({"sdkde": case.sdkde})
        for peer in peers:
            likelihood, seconds = peer.run(peer.name, columns, rows)
            likelihoods[-1][peer.name] = likelihood
            likelihoods[-1][f"{peer.name} time"] = f"{seconds / case.seconds:,.1f}×"

    for title, records in {
        "The worst gap between the draws and the rows, in standard errors": gaps,
        "Nearness to the fitted rows": copies,
        "Held-out nats a row, and statsmodels' time over sdkde's": likelihoods,
    }.items():
        show(title, pd.DataFrame(records, cases.index), ".3f")


if __name__ == "__main__":
    main()
