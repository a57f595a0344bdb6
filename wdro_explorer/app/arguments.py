"""The command line's arguments for data and for a problem, shared by its subcommands.

NumPy and the rest are imported only once the arguments are parsed, so that --help is instant.
"""

from __future__ import annotations

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..problem.errors import InputError

if TYPE_CHECKING:
    from ..problem.losses import Task
    from ..problem.problem import Problem
    from ..problem.progress import Progress, ProgressCallback
    from ..studies.dataset import Dataset
    from ..studies.files.table import Table
    from ..studies.radius import CrossValidation

SIGMAS = {"standardize": "standardize", "mahalanobis": "mahalanobis", "identity": None}
CROSS_VALIDATE = "cv"


def add_data_arguments(parser: ArgumentParser, *, optional: bool = False) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        nargs="?" if optional else None,
        help="a CSV, TSV, Excel or Parquet file, or a bundled data set such as breast_cancer",
    )
    add = parser.add_argument_group("data").add_argument
    add("--target", metavar="COL", help="the column to predict (default: a likely one)")
    add(
        "--features",
        metavar="COLS",
        nargs="+",
        help="the columns to predict from, separated by commas or spaces "
        "(default: all numbers and categories)",
    )
    add("--positive", metavar="LABEL", help="the +1 class; any others count as the rest")
    add = parser.add_argument_group("only where the file is unclear").add_argument
    add("--sheet", metavar="NAME", help="the workbook's sheet (default: the largest)")
    add("--header-row", metavar="N", type=int, help="the row of column names; 0 if there is none")
    add("--decimal", metavar="MARK", choices=[".", ","], help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="the text's encoding, such as cp1250")


def add_problem_arguments(parser: ArgumentParser, default_eps: str = "0.1") -> None:
    add = parser.add_argument_group("problem").add_argument
    add(
        "--loss",
        metavar="L",
        help="svm or logistic for classes, lad or ols for numbers (default: logistic or ols)",
    )
    add(
        "--eps",
        metavar="E",
        type=_radius,
        default=default_eps,
        help=f"the ball's radius, or cv to cross-validate it (default: {default_eps})",
    )
    add("--p", type=float, default=2.0, help="the ground norm, from 1 to inf (default: 2)")
    add(
        "--kappa",
        metavar="K",
        type=float,
        default=math.inf,
        help="the price of changing a label or target (default: inf, which forbids it)",
    )
    add(
        "--sigma",
        choices=SIGMAS,
        default="standardize",
        help="how features are weighed in the ground cost (default: standardize)",
    )
    add("--no-intercept", action="store_true", help="fit no constant term")


def load_data(args: Namespace, *, any_class: bool = False) -> Dataset:
    """The data that the arguments name. A file wins over a bundled set of the same name.

    With `any_class`, a file's last class stands against the rest unless another is chosen.
    """
    from ..problem.losses import find_loss
    from ..studies.datasets import DATASETS
    from ..studies.files.table import READING_OPTIONS, read_table

    loss = getattr(args, "loss", None)
    task = None if loss is None else find_loss(loss).task
    if Path(args.file).is_file() or args.file not in DATASETS:
        if not Path(args.file).exists():
            raise InputError(
                "file",
                f"{args.file!r} does not exist, nor is it a bundled set: {', '.join(DATASETS)}",
            )
        options = {name: vars(args)[name] for name in READING_OPTIONS}
        return _encode(read_table(args.file, **options), args, task, any_class)
    return _load_bundled(args, task)


def pose(data: Dataset, args: Namespace) -> tuple[Problem, CrossValidation | None]:
    """The problem that the arguments state, and the search that chose its ε if they ask for one."""
    searching = args.eps == CROSS_VALIDATE
    problem = data.problem(
        **({} if args.loss is None else {"loss": args.loss}),
        eps=0.0 if searching else args.eps,
        p=args.p,
        kappa=args.kappa,
        sigma=SIGMAS[args.sigma],
        fit_intercept=not args.no_intercept,
    )
    if not searching:
        return problem, None
    from ..studies.radius import cross_validate

    try:
        with progress_bar("Cross-validating") as progress:
            search = cross_validate(problem, progress=progress)
    except InputError as cause:
        raise InputError(
            "--eps", f"must be a number, as cross-validation fails: {cause}"
        ) from cause
    return problem.replace(eps=search.eps), search


@contextmanager
def progress_bar(title: str) -> Iterator[ProgressCallback | None]:
    """A callback that draws a bar on a terminal's standard error, once the work has taken 1 s."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(desc=title, delay=1, leave=False) as bar:

        def show(progress: Progress) -> None:
            bar.total = progress.total
            if progress.gap is not None:
                bar.set_postfix(gap=f"{progress.gap:.1e}", refresh=False)
            bar.update(progress.done - bar.n)

        yield show


def _radius(text: str) -> float | str:
    try:
        return CROSS_VALIDATE if text.lower() == CROSS_VALIDATE else float(text)
    except ValueError:
        raise ArgumentTypeError(f"must be a number or {CROSS_VALIDATE}, not {text!r}") from None


def _load_bundled(args: Namespace, task: Task | None) -> Dataset:
    """As it comes, unless other columns are asked for: then it is read like any file."""
    from dataclasses import replace

    import pandas as pd

    from ..studies.datasets import load_dataset
    from ..studies.files.table import read_table

    data = load_dataset(args.file)
    usual = args.target in (None, data.target_name) and task in (None, data.task)
    if usual and args.features is None and args.positive is None:
        return data
    frame = pd.DataFrame(data.X, columns=list(data.feature_names))
    frame = frame.assign(**data.groups, **{data.target_name: data.y})
    table = read_table(frame.to_parquet(), data.name)
    target = table.column(args.target or data.target_name, "target").name
    features = args.features or [name for name in data.feature_names if name != target]
    chosen = _encode(
        table, Namespace(target=target, features=features, positive=args.positive), task
    )
    return replace(chosen, description=data.description, notes=data.notes + chosen.notes)


def _encode(table: Table, args: Namespace, task: Task | None, any_class: bool = False) -> Dataset:
    from ..studies.files.encoding import make_dataset

    features = args.features and [
        name
        for given in args.features
        for name in ([given] if table.find(given) else given.split(","))
        if name.strip()
    ]
    target, positive = args.target or table.suggested_target, args.positive
    if any_class and positive is None and table.column(target, "target").kind == "category":
        positive = table.classes(target)[-1]
    return make_dataset(table, target, features, positive=positive, task=task)
