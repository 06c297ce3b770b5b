"""compare.py NATIVE_BENCHMARK: times the package beside C++ and SciPy, and prints two tables.

The two sides take turns, and each time is the best of its turns.
"""

import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import stats

import sdkde

Floats: TypeAlias = NDArray[np.float64]

SECONDS_FOR_EACH_JOB = 7
# OpenMP's workers spin for a while after a job, which would slow the other side's turn.
PAUSE = 0.05


# native.cpp has these jobs under the same names.
def on_grid(x: Floats) -> Floats:
    kde = sdkde.SDKDE(x)
    return kde.pdf(kde.grid(512))


def at_sample(x: Floats) -> Floats:
    return sdkde.SDKDE(x).log_pdf(x)


def plain(x: Floats) -> Floats:
    return sdkde.KDE(x, bandwidth="scott").pdf(x[:10_000])


def empirical(x: Floats) -> Floats:
    return sdkde.SDKDE(x, bandwidth="scott", score="empirical").log_pdf(x)


LARGE_JOBS = [
    ("the defaults, on a grid of 512", on_grid, 1_000_000, 1),
    ("the defaults, on a grid of 512²", on_grid, 1_000_000, 2),
    ("the defaults, at every row", at_sample, 30_000, 3),
    ("Scott's KDE, at 10,000 rows", plain, 100_000, 6),
    ("the empirical score, at every row", empirical, 16_384, 16),
]


def two_groups(n: int, d: int) -> Floats:
    """In NumPy's default order, which the binding has to transpose."""
    rng = np.random.default_rng(0)
    return rng.standard_normal((n, d)) + 4 * (rng.random((n, 1)) < 0.3)


def large_job_seconds(
    program: str, job: Callable[[Floats], Floats], x: Floats, file: Path
) -> tuple[float, float]:
    """The times in C++ and in Python, whose results must agree."""
    x.T.tofile(file)
    command = [program, job.__name__, str(file), str(x.shape[1])]
    native_times: list[float] = []
    python_times: list[float] = []
    end = time.perf_counter() + SECONDS_FOR_EACH_JOB
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as native:
        assert native.stdin and native.stdout
        while len(python_times) < 3 or time.perf_counter() < end:
            time.sleep(PAUSE)
            native.stdin.write(b"\n")
            native.stdin.flush()
            seconds, total = map(float, native.stdout.readline().split())
            native_times.append(seconds)

            time.sleep(PAUSE)
            start = time.perf_counter()
            result = job(x)
            python_times.append(time.perf_counter() - start)
            np.testing.assert_allclose(result.sum(), total, rtol=1e-9)
    return min(native_times), min(python_times)


def print_large_jobs(program: str, folder: Path) -> None:
    print("| A fit and a query | n | d | C++ | Python | Ratio |\n|---|---|---|---|---|---|")
    for title, job, n, d in LARGE_JOBS:
        native, python = large_job_seconds(program, job, two_groups(n, d), folder / "sample")
        times = f"{native * 1e3:.1f} ms | {python * 1e3:.1f} ms"
        print(f"| {title} | {n:,} | {d} | {times} | {python / native:.2f} |", flush=True)


def one_point_seconds(queries: list[Callable[[Floats], object]], points: Floats) -> Floats:
    """Each query's mean time over the points."""

    def ask_all(query: Callable[[Floats], object]) -> None:
        for point in points:
            query(point)

    turns = [[timeit.timeit(partial(ask_all, q), number=1) for q in queries] for _ in range(15)]
    return np.min(turns, axis=0) / len(points)


def print_one_point_queries() -> None:
    print("| One point: n | d | SciPy | `gaussian_kde` | `KDE.pdf_at` | The defaults' `pdf_at` |")
    print("|---|---|---|---|---|---|")
    for n, d in [(100, 1), (1000, 1), (1000, 2), (10_000, 5)]:
        rows = two_groups(n + 200, d)
        x, points = rows[:n], rows[n:]
        queries = [
            stats.gaussian_kde(x.T),
            sdkde.gaussian_kde(x.T),
            sdkde.KDE(x, bandwidth="scott").pdf_at,
            sdkde.SDKDE(x).pdf_at,
        ]
        scipy, *ours = one_point_seconds(queries, points)
        cells = " | ".join(f"{each * 1e6:.1f} µs, {scipy / each:.1f}×" for each in ours)
        print(f"| {n:,} | {d} | {scipy * 1e6:.0f} µs | {cells} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_large_jobs(sys.argv[1], Path(scratch))
    print()
    print_one_point_queries()
