from argparse import ArgumentParser
from typing import Any

from reviewqueue.actions.accounts import make_link
from reviewqueue.management import base
from reviewqueue.management.server import Server, port_number
from reviewqueue.models import AccessLink
from reviewqueue.queries.accounts import admins


class Command(base.Command):
    help = "Run the web server and, unless CELERY_BROKER_URL is set, the jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--port", type=port_number, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        server = Server(host, port)
        self.say(f"reviewqueue is at {server.url}. Stop it with Ctrl-C.")
        if not admins().exists():
            self.say("Create the admin with this link, which works once:")
            self.stdout.write(server.url + make_link(AccessLink.Purpose.FIRST_ADMIN, None))
            self.stdout.flush()
        server.run()
