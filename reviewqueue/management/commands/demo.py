from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings
from rich.progress import track

from reviewqueue.actions.accounts import make_link
from reviewqueue.example import replay, story
from reviewqueue.management import base
from reviewqueue.management.server import Server, port_number
from reviewqueue.models import AccessLink, User


class Command(base.Command):
    help = "Serve an invented example, from a data folder of its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=port_number, default=8000)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        server = Server("127.0.0.1", port)  # First, so that a taken port costs no wait.
        if not story.is_loaded():
            self.say("Loading the example, which happens only once…")
            story.load(
                progress=partial(track, description="", console=self.console, transient=True)
            )
        settings.IS_EXAMPLE = True
        self.say("Open a link to sign in. The first shows everything.\n\n")
        self._print_links(server.url)
        self.say(f"\nStop with Ctrl-C. What you do is kept; delete {settings.HOME} to start over.")
        with replay.replaying(replay.Recording.read(), replay.for_new_text()):
            server.run()

    def _print_links(self, site: str) -> None:
        users = User.objects.filter(is_active=True).in_bulk(story.USERS, field_name="username")
        for name in story.USERS:
            if name in users:
                link = make_link(AccessLink.Purpose.SIGN_IN, users[name])
                self.stdout.write(f"{site}{link}  {name}")
        self.stdout.flush()
