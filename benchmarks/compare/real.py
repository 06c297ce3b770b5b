"""Gives the peers the tables that real.cpp measured, and prints the held-out log-likelihoods."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from tqdm import tqdm

from arrays import Array, load
from markdown_table import show
from peer import installed
from real_peers import MIXTURE, peers_for

FOLDS = 5  # as in real.cpp


def peer_likelihood(name: str, rows: Array) -> float:
    """Takes the peer by name, because the arguments are the key of the cache."""
    n, d = rows.shape
    peer = next(peer for peer in peers_for(d) if peer.name == name)
    fold = np.arange(n) % FOLDS
    log_pdf = np.hstack([peer.run(rows[fold != k], rows[fold == k]) for k in range(FOLDS)])
    return float(np.fmax(log_pdf, np.nanmedian(log_pdf) - (20 + d)).mean())


def measure_peers(cases: pd.DataFrame, results: Path, cache: Path) -> tuple[pd.DataFrame, float]:
    """A row for each table and a column for each peer, then the seconds that the mixtures took."""
    present = installed(peer for d in cases.d for peer in peers_for(d))
    cached_likelihood = Memory(cache, verbose=0).cache(peer_likelihood)
    likelihoods = pd.DataFrame(np.nan, cases.index, [peer.name for peer in present])
    if MIXTURE in present:
        MIXTURE.run(np.eye(5), np.eye(5))  # so that its imports are not timed
    seconds = 0.0
    for name, d in tqdm(list(cases.d.items()), "Peers", disable=None):
        rows = load(results / name, "rows", d)
        for peer in peers_for(d):
            if peer not in present:
                continue
            if peer is MIXTURE:  # timed, so never cached
                start = time.perf_counter()
                likelihoods.loc[name, peer.name] = peer_likelihood(peer.name, rows)
                seconds += time.perf_counter() - start
            else:
                likelihoods.loc[name, peer.name] = cached_likelihood(peer.name, rows)
    return likelihoods, seconds


def summary(cases: pd.DataFrame, gains: pd.DataFrame) -> pd.DataFrame:
    by_group = gains.groupby(cases.group, sort=False)
    worst = by_group["best peer"].idxmin()
    means = by_group.agg(lambda column: column.mean(skipna=False))
    means["worst table"] = [f"{name} ({gains['best peer'][name]:+.3f})" for name in worst]
    means["in 95%"] = cases.groupby("group")["in 95%"].mean()
    return means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()

    tables = pd.read_csv(arguments.results / "tables.tsv", sep="\t", index_col="table")
    cases = tables.join(pd.read_csv(arguments.results / "cases.csv", index_col="table"))
    peers, mixture_seconds = measure_peers(cases, arguments.results, arguments.cache)
    others = peers.assign(**{"best peer": peers.max(axis=1)})
    gains = cases[["Silverman"]].join(others).rsub(cases.sdkde, axis=0)
    report = cases[["group", "source", "n", "d", "sdkde", "Silverman"]].join(
        [peers, gains["best peer"].rename("gain"), cases["in 95%"]]
    )
    report.join(cases.seconds).to_csv(arguments.results / "likelihoods.csv", float_format="%.4f")

    print("Mean held-out log-likelihood, in nats a row. The gain is sdkde's over the best peer.\n")
    for group, members in report.groupby("group", sort=False):
        show(f"Tables: {group}", members.drop(columns="group").dropna(axis=1, how="all"), ".3f")
    show("sdkde's mean gain over each", summary(cases, gains), ".3f")
    rival = f", and the mixtures {mixture_seconds:.2f} s" if MIXTURE.name in peers else ""
    print(f"Fits and queries took sdkde {cases.seconds.sum():.2f} s{rival}.")


if __name__ == "__main__":
    main()
