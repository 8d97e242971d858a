"""Bad settings, reported with a hint before anything runs."""

from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error

from reviewqueue import broker, environment

TAG = "reviewqueue"


def check_environment(**kwargs: Any) -> list[CheckMessage]:
    problems = _single_sign_on() | environment.problems
    try:
        if settings.CELERY_BROKER_URL:
            broker.configuration(settings.CELERY_BROKER_URL)
    except broker.AddressError as error:
        problems["CELERY_BROKER_URL"] = str(error)
    return [
        Error(f"{name} cannot be used.", hint=f"Set it to {expected}.", id="reviewqueue.E001")
        for name, expected in problems.items()
    ]


def _single_sign_on() -> dict[str, str]:
    needed = {
        "REVIEWQUEUE_OIDC_ISSUER": settings.OIDC_ISSUER,
        "REVIEWQUEUE_OIDC_CLIENT_ID": settings.OIDC_CLIENT_ID,
        "REVIEWQUEUE_OIDC_CLIENT_SECRET": settings.OIDC_CLIENT_SECRET,
    }
    if not any(needed.values()):
        alone = {"REVIEWQUEUE_PASSWORDS": "true, until single sign-on is set up"}
        return {} if settings.PASSWORDS else alone
    missing = (name for name, value in needed.items() if not value)
    return dict.fromkeys(missing, "the value from your provider: single sign-on needs all three")


def in_words() -> str:
    """Describe what is wrong with the settings, or return blank if they can be used."""
    return " ".join(f"{problem.msg} {problem.hint}" for problem in check_environment())
