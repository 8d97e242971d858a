"""What an admin does to webhook endpoints. History names an endpoint, never its address."""

import base64
import secrets
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from reviewqueue.actions import deliveries, history
from reviewqueue.changes import Change, Description, Unsaid, between, listed, on_or_off
from reviewqueue.errors import ConflictError, RefusedError
from reviewqueue.models import Event, Surface, User
from reviewqueue.models.webhooks import TEST_EVENT, Delivery, Endpoint, EventType
from reviewqueue.outbound import addresses
from reviewqueue.outbound.events import TEST
from reviewqueue.roles import Right

OLD_SECRET_SIGNS_FOR = timedelta(hours=24)
_SLACK_HOSTS = ("hooks.slack.com", "hooks.slack-gov.com")


@transaction.atomic
def add(
    admin: User,
    *,
    name: str,
    url: str,
    events: Collection[str],
    surfaces: Collection[Surface] = (),
    format: str = Endpoint.Format.STANDARD,
) -> Endpoint:
    admin.require(Right.ADMINISTER)
    endpoint = Endpoint(format=Endpoint.Format(format))
    endpoint.secret = "" if endpoint.is_slack else _new_secret()
    _describe(endpoint, name, url, events, surfaces)
    endpoint.save()
    _log(f"Added the webhook {endpoint}", admin)
    return endpoint


@transaction.atomic
def change(
    endpoint: Endpoint,
    admin: User,
    *,
    name: str,
    events: Collection[str],
    surfaces: Collection[Surface] = (),
    url: str = "",
    enabled: bool = True,
) -> list[Change]:
    """Change a webhook endpoint. With no `url` its address stays."""
    admin.require(Right.ADMINISTER)
    before = _settings_of(endpoint)
    _describe(endpoint, name, url, events, surfaces)
    endpoint.enabled, endpoint.gone = enabled, endpoint.gone and not enabled
    endpoint.save(update_fields=["name", "url", "events", "surface_ids", "enabled", "gone"])
    if enabled:
        _hurry(endpoint)
    else:
        deliveries.abandon(endpoint)
    changes = between(before, _settings_of(endpoint))
    history.log_changes(Event.Topic.SETTINGS, f"the webhook {endpoint}", changes, admin)
    return changes


def _settings_of(endpoint: Endpoint) -> Description:
    return {
        "name": endpoint.name,
        "state": on_or_off(endpoint.enabled),
        "events": ", ".join(endpoint.events),
        "surfaces": listed(Surface.objects.filter(pk__in=endpoint.surface_ids)),
        "address": Unsaid(endpoint.url),
    }


@transaction.atomic
def rotate_secret(endpoint: Endpoint, admin: User) -> None:
    """Make a new secret. Both sign for a while, so that the receiver can change over."""
    admin.require(Right.ADMINISTER)
    if endpoint.is_slack:
        raise RefusedError(
            "Slack messages are not signed. Give the endpoint a new address instead."
        )
    endpoint.old_secret, endpoint.secret = endpoint.secret, _new_secret()
    endpoint.old_secret_until = timezone.now() + OLD_SECRET_SIGNS_FOR
    endpoint.save(update_fields=["secret", "old_secret", "old_secret_until"])
    _log(f"Rotated the secret of the webhook {endpoint}", admin)


@transaction.atomic
def remove(endpoint: Endpoint, admin: User) -> None:
    admin.require(Right.ADMINISTER)
    _log(f"Removed the webhook {endpoint}", admin)
    endpoint.delete()


@transaction.atomic
def send_test(endpoint: Endpoint, admin: User) -> None:
    admin.require(Right.ADMINISTER)
    _refuse_if_off(endpoint)
    _hurry(endpoint)
    deliveries.owe({endpoint: [TEST]})
    _log(f"Tested the webhook {endpoint}", admin)


@transaction.atomic
def resend(endpoint: Endpoint, admin: User, delivery_id: int | None = None) -> int:
    """Send one delivery again, or all that failed. Each keeps its id and body."""
    admin.require(Right.ADMINISTER)
    _refuse_if_off(endpoint)
    _hurry(endpoint)
    failed = endpoint.deliveries.filter(state=Delivery.State.FAILED).exclude(event=TEST_EVENT)
    chosen = failed if delivery_id is None else endpoint.deliveries.filter(pk=delivery_id)
    count = chosen.update(state=Delivery.State.WAITING, due_at=timezone.now(), attempts=0)
    if count:
        _log(f"Resent deliveries to the webhook {endpoint}: {count}", admin)
    return count


def _describe(
    endpoint: Endpoint, name: str, url: str, events: Collection[str], surfaces: Collection[Surface]
) -> None:
    if url or not endpoint.url:
        parsed = addresses.parse(url)
        if parsed.host.rstrip(".") in _SLACK_HOSTS and not endpoint.is_slack:
            raise RefusedError("That is a Slack address, which takes only Slack messages.")
        endpoint.url = str(parsed)
    if not events or not set(events) <= set(EventType.values):
        raise RefusedError(f"Choose one or more of: {', '.join(EventType.values)}.")
    endpoint.name, endpoint.events = name, [event for event in EventType.values if event in events]
    endpoint.surface_ids = sorted(surface.pk for surface in surfaces)


def _hurry(endpoint: Endpoint) -> None:
    Endpoint.objects.filter(pk=endpoint.pk).update(resting_until=timezone.now())
    deliveries.wake([endpoint])


def _refuse_if_off(endpoint: Endpoint) -> None:
    if not endpoint.enabled:
        raise ConflictError(f"{endpoint} is turned off. Turn it on first.")


def _new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def _log(summary: str, admin: User) -> None:
    history.log(Event.Topic.SETTINGS, summary, admin)
