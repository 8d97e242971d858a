"""Saying what happened. A message is green only if something was added or changed."""

from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpRequest

from reviewqueue.changes import Change


def say(request: HttpRequest, happened: object, done: str, *, otherwise: str) -> None:
    if happened:
        messages.success(request, done)
    else:
        messages.info(request, otherwise)


def saved_in_words(subject: object, changes: Sequence[Change]) -> str:
    return f"Saved {subject}: {'; '.join(map(str, changes))}."


def say_changes(request: HttpRequest, subject: object, changes: Sequence[Change]) -> None:
    told = saved_in_words(subject, changes)
    say(request, changes, told, otherwise=f"Nothing was changed in {subject}.")
