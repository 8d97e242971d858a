"""The `reviewqueue` command, and `manage.py`."""

import os
import sys
from importlib.metadata import version

import django
from django.core.management import execute_from_command_line, load_command_class

from reviewqueue import environment, garbage

COMMANDS = {
    "demo": "Try it on an invented example",
    "serve": "Run the web server and, with no broker, the jobs",
    "import": "Store records and queue their failures",
    "check": "Run both gates on files, with no database",
    "work": "Run jobs without the web server",
    "export": "Write the queue, decisions, samples, repairs or regressions",
    "report": "Print the weekly numbers",
    "evaluate": "Measure judges on labelled pairs",
    "regress": "Replay exported incidents as regression tests",
    "user": "Add users, and make password links",
    "token": "Make, list and revoke API tokens",
    "backup": "Write everything to one file",
    "restore": "Load a backup into an empty install",
    "erase": "Erase the text of a request, and keep its counts",
    "doctor": "Check this install",
}
_MODULES = {"check": "check_records"}  # Django has a `check` of its own.
_OUR_CHECK_FLAGS = ("--judge", "--json", "--require-citations")


def main() -> None:
    name, *arguments = sys.argv[1:] or [""]
    if name in COMMANDS:
        _run("reviewqueue", name, arguments)
    elif name == "--version":
        print(version("reviewqueue"))
    elif name in ("help", "-h", "--help"):
        print(_usage())
    else:
        print(f"There is no command {name!r}.\n\n{_usage()}" if name else _usage(), file=sys.stderr)
        sys.exit(2)


def manage() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewqueue.settings")
    name, *arguments = sys.argv[1:] or [""]
    if name in COMMANDS and (name != "check" or any(map(_is_for_our_check, arguments))):
        _run("manage.py", name, arguments)
    else:
        environment.make_home(environment.home())
        execute_from_command_line()


def _is_for_our_check(argument: str) -> bool:
    is_file = not argument.startswith("-") and ("." in argument or os.path.isfile(argument))  # noqa: PTH113
    return is_file or argument == "-" or argument.startswith(_OUR_CHECK_FLAGS)


def _run(program: str, name: str, arguments: list[str]) -> None:
    if name == "demo":
        # The example never mixes with real data.
        os.environ["REVIEWQUEUE_HOME"] = str(environment.home() / "demo")
        for variable in ("DATABASE_URL", "CELERY_BROKER_URL", "REVIEWQUEUE_URL"):
            os.environ.pop(variable, None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewqueue.settings"  # Not another project's.
    django.setup()
    command = load_command_class("reviewqueue", _MODULES.get(name, name))
    garbage.collect_less()
    command.run_from_argv([program, name, *arguments])


def _usage() -> str:
    lines = "\n".join(f"  {name:<9} {about}" for name, about in COMMANDS.items())
    return f"usage: reviewqueue COMMAND [--help]\n\n{lines}"
