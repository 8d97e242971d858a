"""Reading records from the files named on the command line."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import open as open_with_progress

from citations.formats import FIELDS, Options, Read, Refusal, Traces, read_records
from reviewqueue.management import reading
from reviewqueue.queries.intake import read_options

STDIN = "-"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="JSON Lines, JSON, CSV, xlsx or OTLP; - is standard input",
    )
    parser.add_argument("--surface", default="", help="for records that name none")
    parser.add_argument(
        "--column",
        action="append",
        type=_column,
        default=[],
        metavar="HEADER=FIELD",
        help="read a column as this field",
    )
    parser.add_argument(
        "--encoding", default="", help="such as windows-1250, where detection gets it wrong"
    )
    order = parser.add_mutually_exclusive_group()
    order.add_argument(
        "--day-first", action="store_true", default=None, help="03/04/2026 is the 3rd of April"
    )
    order.add_argument(
        "--month-first",
        action="store_false",
        dest="day_first",
        default=None,
        help="the 4th of March",
    )
    reading.add_arguments(parser)


def _column(text: str) -> tuple[str, str]:
    header, _, field = text.rpartition("=")
    if not header or field not in ("", *FIELDS):
        raise ArgumentTypeError(f"write HEADER=FIELD, with a field out of: {', '.join(FIELDS)}")
    return header, field


def require_all(names: Sequence[str]) -> None:
    """Open every file once, so that a mistyped name stops the command before it has done any
    work.
    """
    for name in names:
        if name != STDIN and not Path(name).is_fifo():
            Path(name).open("rb").close()


def options_of(arguments: Mapping[str, Any], stateless: bool = False) -> Options:
    options = read_options(
        surface=arguments["surface"],
        day_first=arguments["day_first"],
        encoding=arguments.get("encoding", ""),
        columns=dict(arguments["column"]),
        total="none",
        reading=reading.chosen(arguments),
    )
    if stateless:
        return replace(options, reading_of_surface=None, first_name_of_surface=str)
    return options


@contextmanager
def records_in(
    name: str,
    arguments: Mapping[str, Any],
    progress: Console | None,
    stateless: bool = True,
    held: Traces | None = None,
) -> Iterator[Iterator[Read | Refusal]]:
    """Read the records of a file or of standard input.

    Unless `stateless`, the settings of the stored surfaces count too.
    """
    options = options_of(arguments, stateless)
    if name == STDIN:
        yield read_records(sys.stdin.buffer, "", options, held)
    elif progress and progress.is_terminal and Path(name).is_file():
        with open_with_progress(
            name, "rb", description="Reading", console=progress, transient=True
        ) as file:
            yield read_records(file, name, options, held)
    else:
        with Path(name).open("rb") as file:
            yield read_records(file, name, options, held)
