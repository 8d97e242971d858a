import json
import sys
from argparse import ArgumentParser
from typing import Any

from reviewqueue.actions import erasure
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.management import base
from reviewqueue.models import Surface
from reviewqueue.queries.erasure import copies_of


class Command(base.Command):
    help = "Erase the text of requests from every copy, for good. Their counts stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("request_ids", metavar="REQUEST_ID", nargs="+")
        parser.add_argument("--surface", help="needed when an id is on several surfaces")
        parser.add_argument(
            "--also",
            action="append",
            default=[],
            metavar="KEY",
            help="erase this too, from the list of what may hold the request",
        )
        parser.add_argument("--dry-run", action="store_true", help="only say what would go")
        parser.add_argument("--json", action="store_true", help="print a JSON line per request")

    def handle(self, *args: Any, request_ids: list[str], **options: Any) -> None:
        if not all(map(str.strip, request_ids)):
            raise RefusedError("A request id cannot be empty.")
        if options["also"] and len(request_ids) > 1:
            raise RefusedError("--also goes with one request id.")
        name = options["surface"]
        surface = None if name is None else Surface.objects.named(name).first()
        if name is not None and not surface:
            raise RefusedError(f"There is no surface {name!r}.")
        done = [self._erase(request_id, surface, options) for request_id in request_ids]
        if not all(done):
            sys.exit(base.SOMETHING_FAILED)

    def _erase(self, request_id: str, surface: Surface | None, options: dict[str, Any]) -> bool:
        found = copies_of(request_id, surface)
        copies = found.including(options["also"])
        for stray in copies.possible:
            self.say(f"{request_id!r} may be in {stray}. To erase that, add --also {stray.key}")
            if stray.excerpt:
                self.say(f"  {stray.excerpt}")
        if not copies:
            self.say(
                f"Nothing is stored under {request_id!r}{f' on {surface}' if surface else ''}."
            )
            return False
        if len(found.surface_names) > 1:
            names = ", ".join(found.surface_names)
            self.say(f"{request_id!r} is on several surfaces: {names}. Name one with --surface.")
            return False
        if not options["dry_run"]:
            try:
                erasure.erase(copies, None)
            except ConflictError as error:
                self.say(f"{request_id!r}: {error}")
                return False
        if options["json"]:
            self.stdout.write(json.dumps({"request_id": request_id, **copies.counts}))
        else:
            did = "Would erase" if options["dry_run"] else "Erased"
            self.stdout.write(base.for_terminal(f"{did} {request_id}: {copies}"))
        return True
