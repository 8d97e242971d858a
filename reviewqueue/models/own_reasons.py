"""The titles and meanings that a team gives to reason codes of its own."""

from dataclasses import replace

from django.core.cache import cache
from django.db import models

from citations import reasons
from reviewqueue.models.fields import ExactText

CACHE_KEY = "own-reasons"
_CACHE_SECONDS = 5  # Until another process shows a change.


class OwnReason(models.Model):
    code = ExactText(unique=True)
    title = ExactText(blank=True)
    meaning = ExactText(blank=True)

    def __str__(self) -> str:
        return self.title or self.code


def describe(code: str) -> reasons.Reason:
    """Describe a reason, in the team's own words if the code is theirs."""
    about = reasons.describe(code)
    if not code or code in reasons.REASONS:
        return about
    if (named := cache.get(CACHE_KEY)) is None:
        named = {row.code: (row.title, row.meaning) for row in OwnReason.objects.all()}
        cache.set(CACHE_KEY, named, _CACHE_SECONDS)
    title, meaning = named.get(code, ("", ""))
    return replace(about, title=title or about.title, meaning=meaning or about.meaning)
