from argparse import ArgumentParser
from typing import Any

from reviewqueue.actions import accounts
from reviewqueue.errors import RefusedError
from reviewqueue.management import base
from reviewqueue.queries.accounts import operator, tokens_for


class Command(base.Command):
    help = "Make, list and revoke API tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        add = verbs.add_parser("add", help="print a new token, which acts as the user")
        add.add_argument("user")
        add.add_argument("--name", default="", help="what it is for")
        add.add_argument("--intake", action="store_true", help="only send records and read results")
        add.add_argument("--surface", action="append", default=[], help="limit it to this surface")
        verbs.add_parser("list", help="list the tokens")
        verbs.add_parser("revoke", help="revoke a token").add_argument(
            "id", help="as `list` shows it"
        )

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        tokens = tokens_for(operator())
        if verb == "add":
            secret = accounts.add_token(
                base.user_named(options["user"]),
                None,
                name=options["name"],
                intake_only=options["intake"],
                surfaces=base.surfaces_named(options["surface"]),
            )
            self.stdout.write(secret)
        elif verb == "list":
            for token in tokens:
                reach = "intake" if token.intake_only else token.user.role
                columns = (token.pk, token, token.user, reach, token.name)
                self.stdout.write(base.for_terminal("\t".join(map(str, columns))))
        elif found := [token for token in tokens if str(token.pk) == options["id"]]:
            accounts.revoke_token(found[0], None)
        else:
            raise RefusedError(f"There is no token {options['id']}. `token list` shows their ids.")
