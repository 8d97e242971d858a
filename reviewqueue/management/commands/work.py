import signal
import sys
import threading
from argparse import ArgumentParser
from typing import Any

from reviewqueue.jobs import threads
from reviewqueue.management import base
from reviewqueue.queries import jobs
from reviewqueue.queries.accounts import operator
from reviewqueue.queries.judges import judge_statuses

_LOOK_EVERY = 0.2


class Command(base.Command):
    help = "Run jobs without the web server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--until-idle", action="store_true", help="stop once no job is running or about to"
        )

    def handle(self, *args: Any, until_idle: bool, **options: Any) -> None:
        stop = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stop.set())
        with threads.running(), self.console.status("Working") as status:
            while not stop.wait(_LOOK_EVERY):
                if not until_idle:
                    continue
                if not (left := jobs.imminent().count()):
                    break
                status.update(f"Jobs left: {left:,}")
        if until_idle and self._report_leftovers():
            sys.exit(base.SOMETHING_FAILED)

    def _report_leftovers(self) -> bool:
        stuck = False
        for judge in judge_statuses(operator()):
            if judge.backlog and judge.is_absent:
                self.say(f"Answers waiting for a judge: {judge.backlog:,}. Set REVIEWQUEUE_JUDGE.")
            elif judge.needs_attention and judge.state:
                self.say(f"The judge {judge.state}: {judge.state.message}")
                self.say(f"Answers still waiting for it: {judge.backlog:,}.")
                stuck = True
        if failed := jobs.given_up().count():
            self.say(f"Jobs that kept failing: {failed:,}. An admin can restart them in Settings.")
        return stuck or bool(failed)
