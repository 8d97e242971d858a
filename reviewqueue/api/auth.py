from typing import cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from ninja.security import HttpBearer

from reviewqueue.actions.accounts import note_use
from reviewqueue.models import User
from reviewqueue.queries.accounts import live_token
from reviewqueue.roles import Right


class TokenAuth(HttpBearer):
    """Each route names the right it needs, and whether an intake token will do."""

    def __init__(self, right: Right, intake: bool = False) -> None:
        super().__init__()
        self.right, self.intake = right, intake

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if not (found := live_token(token.strip())):
            return None
        if found.intake_only and not self.intake:
            raise PermissionDenied("An intake token can only send records and read their results.")
        if found.intake_only:  # A pipeline must not stall while its user gives a second look.
            found.user.blind_to = None
        found.user.require(self.right)
        note_use(found)
        return found.user


def caller(request: HttpRequest) -> User:
    return cast(User, request.auth)  # type: ignore[attr-defined]
