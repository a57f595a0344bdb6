"""Serving the explorer: a fresh exploration for each visitor."""

import gc
import socket
from importlib import import_module

import panel as pn
from bokeh.settings import settings
from threadpoolctl import threadpool_limits

from ..models.robust import RobustModel
from ..studies.dataset import Dataset
from .explorer import TITLE, explore
from .views import VIEWS, view_class

LOOPBACK = "127.0.0.1"


def serve(
    data: Dataset | None = None,
    address: str = LOOPBACK,
    port: int = 5006,
    processes: int = 1,
    show: bool = True,
) -> None:
    """Serve until interrupted. Every visitor starts on `data`, if it is given."""
    threadpool_limits(1)  # users' solves run side by side, and threaded BLAS would only contend
    with socket.create_server((address, port)) as probe:  # fails here, plainly, if it is taken
        port = probe.getsockname()[1]
    hosts = {address, LOOPBACK, "localhost", socket.gethostname().lower()}
    settings.perform_document_validation = False  # a developer's check, run for every visitor
    _warm_up()
    pn.serve(
        lambda: explore(RobustModel(data=data) if data else None),
        address=address,
        port=port,
        websocket_origin=[f"{host}:{port}" for host in hosts],
        num_procs=processes,
        show=show,
        title=TITLE,
        location=False,
    )


def _warm_up() -> None:
    """Import now what views load on first use, so that one user's first click stalls no other."""
    for name in VIEWS:
        view_class(name)
    for library in ("cvxpy", "sklearn.datasets", "sklearn.kernel_approximation"):
        import_module(library)
    # A full collection pauses every user. Panel starts one anyway after visitors have left.
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
