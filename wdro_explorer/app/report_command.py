"""`wdro-explorer report`: fit and audit a model, and write it all up as one HTML file."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..problem.errors import InputError
from .arguments import (
    CROSS_VALIDATE,
    SIGMAS,
    add_data_arguments,
    add_problem_arguments,
    load_data,
    pose,
    progress_bar,
)

if TYPE_CHECKING:
    from ..studies.dataset import Dataset

SUMMARY = "fit and audit a model, and write one offline HTML report"
EXAMPLE = "wdro-explorer report patients.csv --target outcome -o report.html"
DEFAULT_OUTPUT = "report.html"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="HTML", help=f"where to write (default: {DEFAULT_OUTPUT})"
    )
    add_data_arguments(parser)
    add_problem_arguments(parser, default_eps=CROSS_VALIDATE)
    add = parser.add_argument_group("a real shift").add_mutually_exclusive_group().add_argument
    add(
        "--group",
        metavar="COL",
        help="hold out each group of this column in turn (default: the first with few values)",
    )
    add("--shifted", metavar="FILE", help="judge the model on this second file instead")


def run(args: Namespace) -> None:
    output = _safe_output(args)
    data = load_data(args)
    shift = _shift_settings(data, args)
    problem, search = pose(data, args)

    from ..models.audit import AuditModel
    from ..models.robust import RobustModel
    from ..studies.datasets import DATASETS, load_dataset
    from .report.page import report_page

    is_bundled = data.name in DATASETS and data is load_dataset(data.name)
    robust = RobustModel(
        data=data.name if is_bundled else data,
        loss=problem.loss.name,
        sigma=SIGMAS[args.sigma],
        **{name: getattr(problem, name) for name in ("eps", "p", "kappa", "fit_intercept")},
    )
    audit = AuditModel(robust, validated_eps=search and search.eps, **shift)
    with progress_bar("Auditing") as progress:
        page = report_page(
            audit.case(),
            with_shift=audit.has_real_shift,
            search=search,
            progress=progress,
        )
    output.write_text(page, encoding="utf-8")
    print(f"Wrote {output}")


def _safe_output(args: Namespace) -> Path:
    """Checked before the work starts. Only an HTML file that -o names is ever replaced."""
    output = Path(DEFAULT_OUTPUT if args.output is None else args.output)
    inputs = [Path(name) for name in (args.file, args.shifted) if name and Path(name).exists()]
    if output.is_dir() or not output.parent.is_dir():
        complaint = "must be a file in a folder that exists"
    elif not output.exists():
        return output
    elif any(map(output.samefile, inputs)):
        complaint = "is the data itself, which would be lost"
    elif args.output is None:
        complaint = "exists already: name it with -o to replace it"
    elif output.is_file() and output.suffix.lower() not in (".html", ".htm"):
        complaint = "exists and is not an .html file, so it is not replaced"
    else:
        return output
    raise InputError("output", f"{str(output)!r} {complaint}")


def _shift_settings(data: Dataset, args: Namespace) -> dict[str, Any]:
    from ..studies.files.encoding import read_like
    from ..studies.files.phrases import listed

    if args.shifted is not None:
        return {"source": "file", "second": read_like(data, args.shifted)}
    if args.group is None:
        return {}
    columns = dict.fromkeys([*data.groups, *data.feature_names])
    for column in columns:
        if column.casefold() == args.group.strip().casefold():
            return {"group": column}
    raise InputError("--group", f"must be one of {listed(columns)}, not {args.group!r}")
