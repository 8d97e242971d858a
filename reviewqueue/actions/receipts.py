"""Receipts for forms that were sent, so that none is handled twice."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from reviewqueue.models import Receipt


@transaction.atomic
def take(key: str) -> tuple[Receipt, bool]:
    """Return the receipt, and whether it is new.

    Each lasts as long as the sign-in that sent it can.
    """
    oldest = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
    Receipt.objects.filter(created_at__lt=oldest).delete()
    return Receipt.objects.get_or_create(key=key)


def close(receipt: Receipt, location: str) -> None:
    """Finish a form's receipt. With no `location`, the same form may be sent again."""
    kept = Receipt.objects.filter(pk=receipt.pk)
    if location:
        kept.update(location=location)
    else:
        kept.delete()
