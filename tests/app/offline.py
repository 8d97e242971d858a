"""Running a command in this process, as the command line would."""

from typing import NamedTuple

from django.core.management import load_command_class


class Done(NamedTuple):
    status: int
    out: str
    err: str


def run(capsys, name, *arguments):
    command = load_command_class("reviewqueue", name)
    status = 0
    try:
        options = vars(command.create_parser("reviewqueue", name).parse_args(map(str, arguments)))
        command._called_from_command_line = True
        command.execute(**options)
    except SystemExit as stop:
        status = stop.code
    return Done(status, *capsys.readouterr())
