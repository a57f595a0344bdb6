"""Time the linear solver: against its peers, along a path of radii, and as the data grows.

python -m benchmarks.solver [dro] [l1] [worst] [path] [tall] [scale]

With no names it runs them all, which takes about ten minutes, nearly all of it `dro`'s.
"""

import argparse
import math
import tracemalloc
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from statistics import geometric_mean

import numpy as np

import wdro_explorer as wx

from .measuring import print_table, timed
from .solver_cases import EXACT, SIZES, Row, balls, relative_gap, sample

RADII = np.geomspace(1e-3, 1, 50)


def path_rows() -> Iterator[Row]:
    """The cost of 50 radii, in cold solves: the mean time of solving each of them afresh."""
    for n, d in SIZES:
        costs = {loss: [_path_cost(n, d, ball) for ball in balls(loss)] for loss in EXACT}
        every = [cost for each in costs.values() for cost, _ in each]
        by_loss = [f"{geometric_mean(cost for cost, _ in each):.0f}" for each in costs.values()]
        gap = max(gap for each in costs.values() for _, gap in each)
        yield f"{n:,} × {d}", *by_loss, f"{geometric_mean(every):.1f}", f"{gap:.0e}"


def _path_cost(n: int, d: int, ball: dict) -> tuple[float, float]:
    X, y = sample(ball["loss"], n, d)
    apart = [ball | {"eps": eps} for eps in RADII]
    cold, _ = timed(lambda: [wx.solve(wx.Problem(X, y, **each)).value for each in apart])
    shared, path = timed(lambda: wx.solve_path(wx.Problem(X, y, **ball), RADII))
    return shared / (cold / len(apart)), max(map(relative_gap, path))


def tall_rows() -> Iterator[Row]:
    """Seconds for 30 radii on many rows. At the smallest, a finite κ flips one label in 2,000."""
    radii = np.geomspace(1e-3, 1, 30)
    for kappa in (2.0, math.inf):
        problems = (
            wx.Problem(*sample(loss, 200_000, 20), loss=loss, kappa=kappa) for loss in EXACT
        )
        runs = [timed(partial(wx.solve_path, problem, radii)) for problem in problems]
        gap = max(relative_gap(fit) for _, path in runs for fit in path)
        yield kappa, *(f"{seconds:.2f}" for seconds, _ in runs), f"{gap:.0e}"


def scale_rows() -> Iterator[Row]:
    """Memory is the peak allocated, `Problem`'s copy included, over the size of X."""
    for loss in EXACT:
        for kappa in (1.0, math.inf):
            (small, _, _), (large, memory, gap) = (
                _at_scale(loss, kappa, n) for n in (10**5, 10**6)
            )
            yield (
                loss,
                kappa,
                f"{small:.3f}",
                f"{large:.2f}",
                f"{large / small:.1f}×",
                f"{memory:.1f}×",
                f"{gap:.0e}",
            )


def _at_scale(loss: str, kappa: float, n: int) -> tuple[float, float, float]:
    X, y = sample(loss, n, 20)

    def solve() -> wx.Fit:
        return wx.solve(wx.Problem(X, y, loss=loss, eps=0.05, kappa=kappa))

    tracemalloc.start()
    gap = relative_gap(solve())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return timed(solve, budget=0.5, least=7)[0], peak / X.nbytes, gap


def _with_peers(name: str) -> Iterator[Row]:
    """The peers are an optional install, so they load only when needed."""
    yield from getattr(import_module(f"{__package__}.solver_peers"), name)()


SPEEDUPS = [*EXACT, "All", "Least", "Ours, ms", "Our gap", "Our excess", "`dro` failed"]
TABLES = {
    "dro": (["n × d", *SPEEDUPS], _with_peers("fit_rows")),
    "worst": (["n × d", *SPEEDUPS], _with_peers("worst_case_rows")),
    "l1": (
        ["Loss", "Correlation", "ε", "Ours, ms", "Best peer", "Its ms", "Faster by", "Our gap"],
        _with_peers("l1_rows"),
    ),
    "path": (["n × d", *EXACT, "All", "Our gap"], path_rows()),
    "tall": (["κ", *EXACT, "Our gap"], tall_rows()),
    "scale": (["Loss", "κ", "10⁵ rows, s", "10⁶ rows, s", "Ratio", "Memory", "Gap"], scale_rows()),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}")
    for name in parser.parse_args().tables or TABLES:
        print_table(*TABLES[name])


if __name__ == "__main__":
    main()
