"""Gives the peers the samples that accuracy.cpp saved, and prints each one's MISE over sdkde's."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from scipy.stats import gmean
from tqdm import tqdm

from accuracy_peers import BOUNDED_PEERS, PEERS_BY_DIMENSION, AccuracyPeer
from arrays import Array, axes, load
from markdown_table import show
from peer import installed

WORST_SHOWN = 12


def peers_for(d: int, bounds: list[Array]) -> list[AccuracyPeer]:
    return BOUNDED_PEERS if bounds else PEERS_BY_DIMENSION[d]


def peer_mise(name: str, samples: Array, points: Array, truth: Array, bounds: list[Array]) -> float:
    """Takes the peer by name, because the arguments are the key of the cache."""
    peer = next(peer for peer in peers_for(points.shape[1], bounds) if peer.name == name)
    grid = axes(points)
    errors = [np.sum((peer.run(x, grid, *bounds) - truth) ** 2) for x in samples]
    return float(np.mean(errors) * np.prod([axis[1] - axis[0] for axis in grid]))


def measure_peers(cases: pd.DataFrame, results: Path, cache: Path) -> pd.DataFrame:
    """A row for each case, a column for each peer."""
    wanted = (peer for d in cases.d.unique() for peer in PEERS_BY_DIMENSION[d])
    present = {peer.name for peer in installed(wanted)}
    cached_mise = Memory(cache, verbose=0).cache(peer_mise)
    rows = []
    for case in tqdm(list(cases.itertuples()), "Peers", disable=None):
        folder = results / case.density
        samples = load(folder, f"samples_{case.n}", case.n, case.d)
        points, truth = load(folder, "points", case.d), load(folder, "truth")
        bounds = [load(folder, "bounds")] if case.group == "bounded" else []
        names = [peer.name for peer in peers_for(case.d, bounds) if peer.name in present]
        rows.append({name: cached_mise(name, samples, points, truth, bounds) for name in names})
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()

    cases = pd.read_csv(arguments.results / "cases.csv")
    peers = measure_peers(cases, arguments.results, arguments.cache)
    mise = cases.join(peers).set_index(["group", "density", "d", "n"])
    mise.to_csv(arguments.results / "mise.csv", float_format="%.5g")

    ratios = mise.drop(columns="sdkde").div(mise.sdkde, axis=0)
    print("Each figure is that estimator's MISE over sdkde's: above 1, sdkde is more accurate.\n")
    for group, members in ratios.groupby("group", sort=False):
        means = members.groupby(["d", "n"]).agg(gmean)
        show(f"Geometric means: {group}", means.dropna(axis=1, how="all"))
    worst = ratios.min(axis=1).sort_values().index[:WORST_SHOWN]
    show("Where sdkde does worst against the best of the others", ratios.loc[worst].droplevel(0))


if __name__ == "__main__":
    main()
