"""What `check` and `regress` share: the judge's flags, progress, and text laid out for reading."""

import math
import shutil
import sys
import textwrap
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.live import Live
from rich.spinner import Spinner

import judges
from judges.checking import PATIENCE_SECONDS, Verdicts
from reviewqueue.management import base

_WIDEST = 100
_LONGEST_TEXT = 400


class Command(base.Command):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--judge",
            metavar="NAME",
            help="openai:MODEL, anthropic:MODEL, local or none; by default REVIEWQUEUE_JUDGE",
        )
        parser.add_argument(
            "--wait",
            metavar="SECONDS",
            type=_seconds,
            default=PATIENCE_SECONDS,
            help="how long to wait out a judge's outage (default: %(default)s)",
        )

    def verdicts(self, options: Mapping[str, Any]) -> Verdicts:
        judge = judges.load(options["judge"] or judges.default_name())
        return Verdicts(judge, options["wait"], self.say)

    @contextmanager
    def working(self, message: str) -> Iterator[None]:
        """Show a spinner while nothing is printed, so that it never mixes with the results."""
        if not sys.stderr.isatty():
            yield
            return
        with Live(
            Spinner("dots", message), console=self.console, transient=True, redirect_stdout=False
        ):
            yield

    def show(self, lines: Iterable[str]) -> None:
        """Print lines. Users' text in the lines must have gone through `one_line` or `wrapped`."""
        encoding = sys.stdout.encoding or "utf-8"
        self.write_bytes(f"{line}\n".encode(encoding, "backslashreplace") for line in lines)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise ArgumentTypeError("write a number of seconds, 0 or more")
    return seconds


def one_line(text: str) -> str:
    """Remove line breaks, so that users' text cannot pose as a result."""
    text = " ".join(text.split())
    return base.for_terminal(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}...")


def wrapped(text: str, indent: int) -> list[str]:
    width = max(40, min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST))
    margin = " " * indent
    return textwrap.wrap(one_line(text), width, initial_indent=margin, subsequent_indent=margin)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
