"""`sgd` with no tuning against skwdro 1.1.1: `python -m benchmarks.sgd`.

Needs `pip install torch==2.13.0` and then `pip install skwdro==1.1.1`. Gaps are relative to the
certified optimum, and the time taken to measure them is not counted.
"""

import signal
import time
import warnings
from collections.abc import Iterator

import numpy as np
import torch
from skwdro.linear_models import LinearRegression, LogisticRegression

import wdro_explorer as wx
from wdro_explorer.methods.smoothing import Objective

from .measuring import print_table, timed

SIZES = [(100, 1), (10_000, 1), (1_000, 5), (2_000, 20), (10_000, 50)]
PEERS = {"ols": LinearRegression, "logistic": LogisticRegression}
EPS, TARGET, PATIENCE = 0.1, 1e-3, 30.0


def make_problem(loss: str, n: int, d: int) -> wx.Problem:
    random = np.random.default_rng(n + d)
    X = random.normal(size=(n, d))
    y = X @ random.normal(size=d) / np.sqrt(d) + X[:, 0] + 0.5 * random.normal(size=n)
    return wx.Problem(X, y if loss == "ols" else np.sign(y), loss=loss, eps=EPS, power=2)


def run_peer(problem: wx.Problem) -> tuple[float, float | None]:
    """CPU seconds and worst-case loss. The loss is None if it was stopped at `PATIENCE` seconds."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    peer = PEERS[problem.loss.name](rho=EPS**0.5, cost="t-NC-2-2", sampler_reg=0.02)
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, PATIENCE)
    start = time.process_time()
    try:
        seconds, _ = timed(lambda: peer.fit(problem.X.copy(), problem.targets.copy()))
    except TimeoutError:
        return time.process_time() - start, None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return seconds, wx.evaluate(problem, np.ravel(peer.coef_), peer.intercept_).value


def compare(loss: str, n: int, d: int) -> Iterator[str]:
    problem = make_problem(loss, n, d)
    whole, run = timed(lambda: wx.sgd(problem))
    history = run.history
    needed = int(history.step[np.flatnonzero(history.gap[:, 0] > TARGET).max() + 1])
    reaching, _ = timed(lambda: wx.sgd(problem, steps=needed))
    peer_seconds, peer_value = run_peer(problem)
    best, over = Objective(problem).optimum.value, "> " if peer_value is None else ""
    yield from (f"`{loss}`", f"{n:,} × {d}", f"{1000 * reaching:.0f} ms")
    yield from (f"{whole:.2f} s", f"{max(run.gap, 0):.0e}", f"{over}{peer_seconds:.1f} s")
    yield "stopped" if peer_value is None else f"{peer_value / best - 1:.0e}"
    yield f"{over}{peer_seconds / reaching:,.0f}×"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.optim.SGD([torch.zeros(1)], lr=1)  # the first optimiser imports much of torch
    print_table(
        ["Loss", "n × d", "To 10⁻³", "Whole run", "Its gap", "skwdro", "Its gap", "Sooner by"],
        (list(compare(loss, n, d)) for loss in PEERS for n, d in SIZES),
    )
