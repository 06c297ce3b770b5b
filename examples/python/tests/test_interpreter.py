"""Threads, signals, forks and shutdown. A fault here can hang, so most run in a child process."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

import sdkde
from sdkde import SDKDE
from truth import Floats, two_groups

# These calls sum 10¹² kernels, which would take hours.
ENDLESS = """
import os, signal, threading
import numpy as np, sdkde
x = np.random.default_rng(0).standard_normal((1_000_000, 4))
def fit(**more): sdkde.SDKDE(x, bandwidth=1, score="empirical", tolerance=0, **more)
def query(**more): sdkde.KDE(x, bandwidth=1, tolerance=0, **more).pdf(x)
"""


def output_of(*scripts: str) -> str:
    """What a new interpreter prints. It must end well, and say nothing on stderr."""
    script = "\n".join(textwrap.dedent(part) for part in scripts)
    child = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert (child.returncode, child.stderr) == (0, "")
    return child.stdout.strip()


@pytest.mark.parametrize("call", ["fit", "query"])
def test_another_thread_runs_and_its_ctrl_c_stops_the_call(call: str) -> None:
    script = f"""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
            {call}()
        except KeyboardInterrupt:
            print(sdkde.KDE([1, 2, 6], bandwidth=1).mean())
    """
    assert output_of(ENDLESS, script) == "[3.]"


def test_a_daemon_thread_may_be_in_a_call_at_shutdown() -> None:
    script = """
        kde, started = sdkde.KDE(x[:100], bandwidth=1), threading.Event()
        def ask():
            while kde.pdf_at(x[0]):
                started.set()
        threading.Thread(target=ask, daemon=True).start()
        print(started.wait())
    """
    assert output_of(ENDLESS, script) == "True"


def test_a_forked_child_can_use_threads() -> None:
    script = """
        import multiprocessing, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        def total(kde): return kde.pdf(x[:5000]).sum()
        kde = sdkde.KDE(x[:5000], bandwidth=1, threads=2)
        here = total(kde)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(total, [kde]).get(timeout=100) == here == total(kde))
    """
    assert output_of(ENDLESS, script) == "True"


def test_threads_share_an_estimate_that_calls_back() -> None:
    # entropy reports progress while it holds a lock, for which the other threads wait.
    script = """
        from concurrent.futures import ThreadPoolExecutor
        kde = sdkde.SDKDE(x[:5000, :2], progress=lambda *_: True)
        with ThreadPoolExecutor(8) as pool:
            print(len(set(pool.map(lambda _: (kde.entropy(), kde.pdf_at([0, 0])), range(8)))))
    """
    assert output_of(ENDLESS, script) == "1"


def test_threads_fit_at_once_with_python_scores() -> None:
    def density(seed: int) -> Floats:
        x = two_groups(300, 2, seed)
        return SDKDE(x, score=lambda points: -points / 50, threads=2).pdf(x)

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(density, range(8))), [density(i) for i in range(8)])


def test_progress_is_reported_and_can_cancel() -> None:
    x = two_groups(5000, 4)
    reports: list[tuple[str, float]] = []
    SDKDE(x, bandwidth=1, score="empirical", progress=lambda *report: reports.append(report))
    fractions = [fraction for stage, fraction in reports if stage == "score"]
    assert len(set(fractions)) > 1
    assert all(0 <= fraction <= 1 for fraction in fractions)
    with pytest.raises(sdkde.Cancelled):
        SDKDE(x, progress=lambda *_: False)
    with pytest.raises(ZeroDivisionError):
        SDKDE(x, progress=lambda *_: 1 / 0 > 0)


def test_only_numpy_is_needed() -> None:
    script = """
        import sys
        sys.modules.update(sklearn=None, scipy=None, pandas=None)
        from sdkde import *
        print(gaussian_kde([1, 2, 6]).density.mean())
        try:
            from sdkde import KernelDensity
        except ImportError as error:
            print(error)
    """
    assert output_of(script) == "[3.]\nsdkde.KernelDensity needs scikit-learn 1.6 or later"
