import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from reviewqueue.actions import accounts
from reviewqueue.management import base
from reviewqueue.models import AccessLink, User
from reviewqueue.roles import Role


class Command(base.Command):
    help = "Add and list users, and make links that set a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        add = verbs.add_parser("add", help="add a user")
        add.add_argument("name")
        add.add_argument("--role", choices=Role.values, required=True)
        add.add_argument("--email", default="")
        add.add_argument("--surface", action="append", default=[], help="limit them to it")
        verbs.add_parser("link", help="print a link that sets a password").add_argument("name")
        verbs.add_parser("list", help="list the users")

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        if verb == "add":
            self._add(options["name"], options["role"], options["email"], options["surface"])
        elif verb == "link":
            self._print_link(base.user_named(options["name"]))
        else:
            for user in User.objects.all():
                self.stdout.write(f"{user}\t{user.role if user.is_active else 'disabled'}")

    def _add(self, name: str, role: str, email: str, surfaces: list[str]) -> None:
        password = (
            self._ask_password(name)
            if settings.PASSWORDS and sys.stdin and sys.stdin.isatty()
            else None
        )
        with transaction.atomic():
            limit = base.surfaces_named(surfaces)
            user = accounts.add_user(
                name, role, None, email=email, password=password, surfaces=limit
            )
        self.say(f"Added the {role} {user}.")
        if password is None:
            self._print_link(user)

    def _ask_password(self, name: str) -> str | None:
        while password := getpass("Password (leave it empty for a link instead): "):
            try:
                validate_password(password, User(username=name))
            except ValidationError as error:
                self.say(" ".join(error.messages))
                continue
            if password == getpass("Once more: "):
                return password
            self.say("The two differ.")
        return None

    def _print_link(self, user: User) -> None:
        link = accounts.make_link(AccessLink.Purpose.SET_PASSWORD, user)
        does = "sets the password" if settings.PASSWORDS else "signs them in"
        self.say(f"This link {does}. It works once, for {accounts.LINK_LIFETIME.days} days:")
        self.stdout.write(base.address(link))
