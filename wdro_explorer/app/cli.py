"""The `wdro-explorer` command.

A subcommand is a module with SUMMARY, EXAMPLE, `add_arguments(parser)` and `run(args)`, listed in
COMMANDS. It imports what is slow to load inside `run`.
"""

import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib.metadata import version
from types import ModuleType
from typing import NoReturn

from ..problem.errors import CertificationError
from . import fit_command, report_command, serve_command

PROGRAM = "wdro-explorer"
COMMANDS: dict[str, ModuleType] = {"fit": fit_command, "report": report_command}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. The exit status is 2 for bad input and 1 for work that failed."""
    words = list(sys.argv[1:] if argv is None else argv)
    name = words.pop(0) if words and words[0] in COMMANDS else ""
    command = COMMANDS.get(name, serve_command)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names that the console cannot show
    try:
        command.run(_parser(name, command).parse_args(words))
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except (ValueError, CertificationError, OSError, MemoryError) as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        print(f"{PROGRAM}: error: {cause}", file=sys.stderr)
        return 2 if isinstance(error, ValueError) else 1
    return 0


def _parser(name: str, command: ModuleType) -> ArgumentParser:
    epilog = f"example:\n  {command.EXAMPLE}"
    if not name:
        others = "".join(f"  {PROGRAM} {n:<8}{c.SUMMARY}\n" for n, c in COMMANDS.items())
        epilog = f"other commands, each with its own --help:\n{others}\n{epilog}"
    parser = _Parser(
        prog=f"{PROGRAM} {name}".strip(),
        description=command.SUMMARY[0].upper() + command.SUMMARY[1:] + ".",
        epilog=epilog,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    if not name:
        parser.add_argument("--version", action="version", version=version(PROGRAM))
    command.add_arguments(parser)
    return parser


if __name__ == "__main__":
    sys.exit(main())
