"""Bad settings, reported with a hint before anything runs."""

from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error

from reviewqueue import environment

TAG = "reviewqueue"
_BROKERS = ("redis://", "rediss://", "redis+socket://", "sentinel://", "amqp://", "amqps://")


def check_environment(**kwargs: Any) -> list[CheckMessage]:
    problems = dict(environment.problems)
    if settings.CELERY_BROKER_URL and not settings.CELERY_BROKER_URL.startswith(_BROKERS):
        problems["CELERY_BROKER_URL"] = "the address of Redis or RabbitMQ, or leave it unset"
    return [
        Error(f"{name} cannot be used.", hint=f"Set it to {expected}.", id="reviewqueue.E001")
        for name, expected in problems.items()
    ]


def in_words() -> str:
    """Empty when the settings can be used."""
    return " ".join(f"{problem.msg} {problem.hint}" for problem in check_environment())
