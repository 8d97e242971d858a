"""Bad settings, reported with a hint before anything runs."""

from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error

from reviewqueue import broker, environment

TAG = "reviewqueue"


def check_environment(**kwargs: Any) -> list[CheckMessage]:
    problems = dict(environment.problems)
    try:
        if settings.CELERY_BROKER_URL:
            broker.configuration(settings.CELERY_BROKER_URL)
    except broker.AddressError as error:
        problems["CELERY_BROKER_URL"] = str(error)
    return [
        Error(f"{name} cannot be used.", hint=f"Set it to {expected}.", id="reviewqueue.E001")
        for name, expected in problems.items()
    ]


def in_words() -> str:
    """Empty when the settings can be used."""
    return " ".join(f"{problem.msg} {problem.hint}" for problem in check_environment())
