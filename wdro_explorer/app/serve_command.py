"""`wdro-explorer` with no subcommand: serve the dashboard."""

from argparse import ArgumentParser, Namespace

from ..problem.errors import InputError
from .arguments import add_data_arguments, load_data

SUMMARY = "explore Wasserstein distributionally robust optimization in a browser"
EXAMPLE = "wdro-explorer patients.csv --target outcome"


def add_arguments(parser: ArgumentParser) -> None:
    add_data_arguments(parser, optional=True)
    add = parser.add_argument_group("server").add_argument
    add("--port", metavar="N", type=int, default=5006, help="0 picks a free one (default: 5006)")
    add(
        "--address",
        metavar="A",
        default="127.0.0.1",
        help="where to listen (default: 127.0.0.1, which only this computer can reach)",
    )
    add("--num-procs", metavar="N", type=int, default=1, help="server processes (default: 1)")
    add("--no-browser", action="store_true", help="do not open a browser")


def run(args: Namespace) -> None:
    from ..problem.checks import whole_number

    port = whole_number("--port", args.port, 0, 65535)
    processes = whole_number("--num-procs", args.num_procs, 1, 256)
    if not args.address.strip():  # an empty address would listen on every interface
        raise InputError("--address", "must not be empty")
    if args.file is None and (args.target or args.features or args.positive):
        raise InputError("FILE", "is needed with --target, --features or --positive")
    data = None if args.file is None else load_data(args, any_class=True)

    from .server import serve

    serve(data, args.address, port, processes, not args.no_browser)
