"""A delivery as bytes and headers, and its reply as a line for the log."""

import json
import re

from django.utils import timezone
from standardwebhooks import Webhook

from reviewqueue.models.webhooks import Delivery, Endpoint
from reviewqueue.outbound import slack
from reviewqueue.outbound.sending import Reply

_SLACK_ERROR = re.compile("[a-z_]{1,50}")


def body_of(delivery: Delivery, endpoint: Endpoint, indent: int | None = None) -> str:
    payload = slack.message(delivery.payload) if endpoint.is_slack else delivery.payload
    return json.dumps(payload, indent=indent)


def headers_of(delivery: Delivery, endpoint: Endpoint, body: str) -> dict[str, str]:
    if endpoint.is_slack:
        return {}
    now = timezone.now()
    secrets = [endpoint.secret, endpoint.old_secret] if endpoint.is_rotating else [endpoint.secret]
    signatures = (Webhook(secret).sign(delivery.message_id, now, body) for secret in secrets)
    return {
        "webhook-id": delivery.message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }


def result_of(reply: Reply, endpoint: Endpoint) -> str:
    if not reply.status:
        return reply.text
    if 300 <= reply.status < 400:
        return f"HTTP {reply.status}: redirects are not followed."
    # An error page may repeat the address, and Slack's own errors are single words.
    is_showable = not endpoint.is_slack or _SLACK_ERROR.fullmatch(reply.text)
    said = f": {reply.text}" if reply.text and is_showable else ""
    return f"HTTP {reply.status}{said}"
