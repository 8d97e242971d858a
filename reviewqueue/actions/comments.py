"""Comments on entries and causes. `@name` tells that person, if they can see the thing."""

from collections.abc import Collection

from django.db import transaction

from reviewqueue import locks
from reviewqueue.actions import notices
from reviewqueue.errors import RefusedError
from reviewqueue.models import Answer, Cause, Comment, Entry, Notice, User
from reviewqueue.queries.causes import causes_for
from reviewqueue.queries.team import mentioned_in
from reviewqueue.roles import Right

LONGEST = 10_000


def checked(text: str) -> str:
    if len(text := text.replace("\r\n", "\n").strip()) > LONGEST:
        raise RefusedError(f"A comment has at most {LONGEST:,} characters, not {len(text):,}.")
    return text


@transaction.atomic
def add(about: Entry | Cause, author: User, text: str) -> tuple[Comment, list[User]]:
    """Returns the comment, and those whom it mentions in vain because they cannot see it."""
    author.require(Right.READ)
    if not (text := checked(text)):
        raise RefusedError("The comment is empty.")
    if isinstance(about, Cause):
        comment = Comment.objects.create(cause=about, author=author, text=text)
    else:
        locks.lock_requests([about.request_key])
        if not Answer.objects.filter(pk=about.answer_id, erased_at=None).exists():
            raise RefusedError("This answer was erased, so it takes no new text.")
        comment = Comment.objects.create(entry=about, author=author, text=text)
    return comment, tell_mentioned(comment)


def tell_mentioned(comment: Comment, besides: Collection[User] = ()) -> list[User]:
    """Returns those who were not told, because they cannot see what the comment is on."""
    untold, entry = [], comment.entry
    for user in mentioned_in(comment.text):
        if not (
            user.sees(entry.surface_id)
            if entry
            else causes_for(user).filter(pk=comment.cause_id or 0).exists()
        ):
            untold.append(user)
        elif user != comment.author and user not in besides:
            about = (
                {"entry": entry, "surface_id": entry.surface_id}
                if entry
                else {"cause": comment.cause}
            )
            notices.tell(Notice(user=user, event=Notice.Event.MENTIONED, comment=comment, **about))
    return untold
